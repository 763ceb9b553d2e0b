/* Limits on a job's time, memory and output. */

#define TICK_MICROSECONDS 10000
#define FILE_BYTES (1 << 20)
#define MESSAGES 200
#define PRINTS 20000

static long ticks_left, most_megabytes, prints_left, messages;

/* A sanitizer needs terabytes of address space, so it is the memory in use that we watch. */
static void tick(int signal_number) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    usage.ru_maxrss /= 1024;
#endif
    int too_large = usage.ru_maxrss / 1024 > most_megabytes;
    if (!too_large && --ticks_left > 0) return;
    signal(signal_number, SIG_IGN);
    close(open(too_large ? "out-of-memory" : "out-of-time", O_WRONLY | O_CREAT, 0600));
    abort(); /* the sanitizer then says where the program was */
}

static void cap(int resource, rlim_t most) { setrlimit(resource, &(struct rlimit){most, most}); }

static void limit(double seconds, long megabytes) {
    ticks_left = seconds * 1e6 / TICK_MICROSECONDS;
    most_megabytes = megabytes;
    cap(RLIMIT_CORE, 0);
    cap(RLIMIT_CPU, seconds + 3);
    cap(RLIMIT_FSIZE, FILE_BYTES);
    signal(SIGXFSZ, SIG_IGN); /* too much output is lost, but is no fault */
    signal(SIGPROF, tick);
    struct timeval often = {0, TICK_MICROSECONDS};
    setitimer(ITIMER_PROF, &(struct itimerval){often, often}, NULL);
}

/* Only what main prints is kept, and of an agent's only what follows its last trial. */
static void keep_output(int keep) {
    fflush(stdout);
    int file = open(keep ? "output" : "/dev/null", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(file, STDOUT_FILENO);
    close(file);
    prints_left = keep ? PRINTS : 0;
}

/* Debugging aids in an inner loop must not make right code run out of time. */
#define PRINT_IF(wanted, file)                                                                     \
    va_list values;                                                                                \
    va_start(values, format);                                                                      \
    int written = (wanted) ? vfprintf(file, format, values) : 0;                                   \
    return va_end(values), written

REPLACEABLE int printf(const char *format, ...) { PRINT_IF(prints_left-- > 0, stdout); }
REPLACEABLE int fprintf(FILE *file, const char *format, ...) {
    PRINT_IF(file == stdout ? prints_left-- > 0 : file != stderr || messages++ < MESSAGES, file);
}
REPLACEABLE unsigned sleep(unsigned seconds) { return (void)seconds, 0; }
REPLACEABLE int usleep(useconds_t microseconds) { return (void)microseconds, 0; }

/* A program that seeds from the clock gets the same verdict every time. */
REPLACEABLE time_t time(time_t *now) { return now ? (*now = 1) : 1; }

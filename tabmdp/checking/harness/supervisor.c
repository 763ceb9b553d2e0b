/* For each line on standard input, runs the file `job` in a fresh process, ends whatever that
   started, and answers with its wait status. Ends when its input does, even in mid-job. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "harness.h"

/* The rest of the harness, but for the stand-ins. Each part uses only those before it. */
#include "limits.c"
#include "models.c"
#include "environment.c"
#include "job.c"

static void wake(int signal_number) { (void)signal_number; }

/* Leaves the worker unreaped, so that its number still names its process group. */
static void await_worker(pid_t worker, int seconds) {
    siginfo_t ended = {0};
    struct pollfd checker = {STDIN_FILENO, POLLIN, 0};
    for (int ticks = 0; ticks <= 100 * (seconds + 1); ticks++) {
        waitid(P_PID, worker, &ended, WEXITED | WNOHANG | WNOWAIT);
        if (ended.si_pid || poll(&checker, 1, 10) > 0) return; /* SIGCHLD cuts the wait short */
    }
}

/* On Linux, descendants that left the worker's process group have become our children. */
static void end_strays(void) {
    for (FILE *children; waitpid(-1, NULL, WNOHANG) >= 0; fclose(children)) {
        if (!(children = fopen("/proc/thread-self/children", "r"))) return;
        for (pid_t child; (child = read_number(children)) > 0;) kill(child, SIGKILL);
    }
}

int main(int count, char **words) {
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
    signal(SIGCHLD, wake);
    for (char request; read(STDIN_FILENO, &request, 1) == 1;) {
        pid_t worker = fork();
        if (worker < 0) return 2;
        if (worker == 0) {
            setpgid(0, 0);
            signal(SIGCHLD, SIG_DFL);
            run_job();
            exit(0);
        }
        int status;
        await_worker(worker, atoi(words[1]));
        kill(-worker, SIGKILL);
        kill(worker, SIGKILL);
        waitpid(worker, &status, 0);
        end_strays();
        dprintf(STDOUT_FILENO, "%d\n", status);
    }
    return 0;
}

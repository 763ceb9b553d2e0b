/* Passive ADP as a student would write it in the lab: dense [next][state][action] pointers.
 * Usage: lab_baseline gamma epsilon mdpfile trials < policy
 * Prints each utility, then the moves made and the seconds that the trials took. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static unsigned states, actions, start, *policy;
static int *terminal;
static double ***truth, ***learned, ***outcomes, **tries, *rewards, *seen_rewards, *utilities;

static double **new_matrix(void) {
    double **matrix = malloc(states * sizeof *matrix);
    for (unsigned s = 0; s < states; s++) matrix[s] = calloc(actions, sizeof(double));
    return matrix;
}

static double ***new_cube(void) {
    double ***cube = malloc(states * sizeof *cube);
    for (unsigned t = 0; t < states; t++) cube[t] = new_matrix();
    return cube;
}

static double next_number(FILE *file) {
    double number;
    return fscanf(file, "%lf", &number) == 1 ? number : -1;
}

static void read_model(FILE *file) {
    states = next_number(file), actions = next_number(file), start = next_number(file);
    truth = new_cube();
    for (unsigned t = 0; t < states; t++)
        for (unsigned s = 0; s < states; s++)
            for (unsigned a = 0; a < actions; a++) truth[t][s][a] = next_number(file);
    unsigned listed = 0;
    for (unsigned s = 0; s < states; s++) listed += next_number(file);
    while (listed--) next_number(file);
    rewards = calloc(states, sizeof(double)), terminal = calloc(states, sizeof(int));
    for (unsigned s = 0; s < states; s++) rewards[s] = next_number(file);
    for (int s; (s = next_number(file)) >= 0;) terminal[s] = 1;
}

static void evaluate(double gamma, double epsilon) {
    double *updated = malloc(states * sizeof(double)), delta;
    do {
        delta = 0;
        for (unsigned s = 0; s < states; s++) {
            double expected = 0;
            if (!terminal[s])
                for (unsigned t = 0; t < states; t++)
                    expected += learned[t][s][policy[s]] * utilities[t];
            updated[s] = seen_rewards[s] + gamma * expected;
            if (fabs(updated[s] - utilities[s]) > delta) delta = fabs(updated[s] - utilities[s]);
        }
        memcpy(utilities, updated, states * sizeof(double));
    } while (delta > epsilon);
    free(updated);
}

static unsigned draw(unsigned state) {
    double u = random() / (double)RAND_MAX, total = 0;
    unsigned next = 0;
    while (next < states - 1 && (total += truth[next][state][policy[state]]) <= u) next++;
    return next;
}

int main(int argc, char **argv) {
    FILE *file = argc == 5 ? fopen(argv[3], "r") : NULL;
    if (!file) return 2;
    read_model(file);
    policy = calloc(states, sizeof *policy);
    for (unsigned s = 0; s < states; s++) policy[s] = next_number(stdin);
    learned = new_cube(), outcomes = new_cube(), tries = new_matrix();
    seen_rewards = calloc(states, sizeof(double)), utilities = calloc(states, sizeof(double));
    int *visited = calloc(states, sizeof(int));
    double gamma = atof(argv[1]), epsilon = atof(argv[2]);

    long moves = 0;
    clock_t began = clock();
    for (long trials = atol(argv[4]); trials > 0; trials--)
        for (int state = start, last = -1;; last = state, state = draw(state), moves++) {
            if (!visited[state]) utilities[state] = seen_rewards[state] = rewards[state];
            visited[state] = 1;
            if (last >= 0) {
                unsigned a = policy[last];
                tries[last][a]++, outcomes[state][last][a]++;
                for (unsigned t = 0; t < states; t++)
                    if (outcomes[t][last][a])
                        learned[t][last][a] = outcomes[t][last][a] / tries[last][a];
            }
            evaluate(gamma, epsilon);
            if (terminal[state]) break;
        }
    double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    for (unsigned s = 0; s < states; s++) printf("%.17g\n", utilities[s]);
    printf("%ld\n%f\n", moves, seconds);
}

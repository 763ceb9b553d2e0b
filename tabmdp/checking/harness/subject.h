/* The seam between the harness and the function under test, its subject.

   With TABMDP_CALL defined, this follows the student's file in one translation unit. So it sees
   that year's struct, reaches static functions, and converts arguments as the student's prototype
   asks. It must be valid in every dialect of C, and its names must not meet the student's macros. */

/* As in `#define rewards p_mdp->rewards`. */
#undef numStates
#undef numActions
#undef start
#undef transitionProb
#undef numAvailableActions
#undef actions
#undef rewards
#undef terminal

struct tabmdp_fields {
    unsigned numStates, numActions, start;
    double ***transitionProb; /* [next][state][action] */
    unsigned *numAvailableActions;
    unsigned **actions;
    double *rewards;
};

/* Everything that any of the functions takes or gives. */
struct tabmdp_call {
    void *t_model;
    unsigned t_state, t_action;
    double t_epsilon, t_gamma, t_value;
    double *t_utilities;
    unsigned *t_policy;
};

void *tabmdp_new_model(struct tabmdp_fields);
struct tabmdp_fields tabmdp_fields_of(const void *);
void tabmdp_mark_terminal(void *, unsigned);
int tabmdp_is_terminal(const void *, unsigned);
void tabmdp_call_subject(struct tabmdp_call *);
void tabmdp_call_main(int, char **);

#ifdef TABMDP_CALL

#define TABMDP_COPY(to, from)                                                                      \
    (to).numStates = (from).numStates, (to).numActions = (from).numActions,                        \
    (to).start = (from).start, (to).transitionProb = (void *)(from).transitionProb,                \
    (to).numAvailableActions = (void *)(from).numAvailableActions,                                 \
    (to).actions = (void *)(from).actions, (to).rewards = (void *)(from).rewards

void *tabmdp_new_model(struct tabmdp_fields t_fields) {
    mdp *t_model = __builtin_calloc(1, sizeof *t_model);
    TABMDP_COPY(*t_model, t_fields);
    t_model->terminal = __builtin_calloc(t_fields.numStates, sizeof *t_model->terminal);
    return t_model;
}

struct tabmdp_fields tabmdp_fields_of(const void *t_model) {
    struct tabmdp_fields t_fields;
    TABMDP_COPY(t_fields, *(const mdp *)t_model);
    return t_fields;
}

void tabmdp_mark_terminal(void *t_m, unsigned t_s) { ((mdp *)t_m)->terminal[t_s] = 1; }
int tabmdp_is_terminal(const void *t_m, unsigned t_s) { return !!((mdp *)t_m)->terminal[t_s]; }
void tabmdp_call_subject(struct tabmdp_call *t_call) { TABMDP_CALL; }

void tabmdp_call_main(int t_count, char **t_words) {
#ifdef TABMDP_MAIN
    ((void (*)(int, char **))tabmdp_main)(t_count, t_words);
#endif
}

#endif

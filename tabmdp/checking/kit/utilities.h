#import <mdp.h> /* the folder's if it has one, and once even if that has no guard */

#ifdef TABMDP_DECLARES_UTILITIES
double calc_eu();
void calc_meu();
#else
double calc_eu(const mdp *, unsigned int, const double *, unsigned int);
void calc_meu(const mdp *, unsigned int, const double *, double *, unsigned int *);
#endif

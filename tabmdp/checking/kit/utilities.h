#import <mdp.h> /* the folder's if it has one, and once even if that has no guard */

double calc_eu();
void calc_meu();

#import <mdp.h> /* the folder's if it has one, and once even if that has no guard */

void policy_evaluation();

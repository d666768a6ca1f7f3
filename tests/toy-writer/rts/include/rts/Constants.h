#define BlockedOnDough 1 /* it has to rise */
#define BlockedOnOven  (BlockedOnDough + 1)

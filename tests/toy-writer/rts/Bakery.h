typedef struct Loaf { char *name, *flour, *crust; int number; OvenId oven; struct Loaf *next; } Loaf;

#ifndef __PADMAP_COMPLEX_H
#define __PADMAP_COMPLEX_H

#define complex _Complex
#define _Complex_I (1.0iF)
#define I _Complex_I

#endif

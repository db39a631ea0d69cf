#ifndef __PADMAP_ALTIVEC_H
#define __PADMAP_ALTIVEC_H

#define vector __vector
#define pixel __pixel

#endif

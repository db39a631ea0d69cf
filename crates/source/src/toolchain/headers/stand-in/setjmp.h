#ifndef __PADMAP_SETJMP_H
#define __PADMAP_SETJMP_H

typedef __padmap_unsettled jmp_buf, sigjmp_buf;

#endif

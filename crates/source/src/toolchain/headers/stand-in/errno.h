#ifndef __PADMAP_ERRNO_H
#define __PADMAP_ERRNO_H

extern int errno;
#pragma padmap unsettled EDOM ERANGE EILSEQ EINVAL ENOMEM EIO EAGAIN ENOENT EINTR

#endif

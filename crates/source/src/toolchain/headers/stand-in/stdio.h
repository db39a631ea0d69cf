#ifndef __PADMAP_STDIO_H
#define __PADMAP_STDIO_H

#define __need_size_t
#define __need_NULL
#include <stddef.h>

typedef __padmap_unsettled FILE, fpos_t;
extern FILE *stdin, *stdout, *stderr;

#define EOF (-1)
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#pragma padmap unsettled BUFSIZ FILENAME_MAX FOPEN_MAX L_tmpnam TMP_MAX _IOFBF _IOLBF _IONBF

#endif

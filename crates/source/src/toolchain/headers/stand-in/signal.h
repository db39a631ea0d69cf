#ifndef __PADMAP_SIGNAL_H
#define __PADMAP_SIGNAL_H

#if defined __AVR__ || defined __MSP430__
typedef __padmap_unsettled sig_atomic_t;
#else
typedef int sig_atomic_t;
#endif
typedef __padmap_unsettled sigset_t;
#pragma padmap unsettled NSIG _NSIG SIGABRT SIGFPE SIGILL SIGINT SIGSEGV SIGTERM
#pragma padmap unsettled SIGUSR1 SIGUSR2 SIGHUP SIGKILL SIGPIPE SIGALRM SIGCHLD SIGBUS SIGQUIT SIGRTMIN SA_SIGINFO

#endif

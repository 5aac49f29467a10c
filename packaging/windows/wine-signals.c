// For scripts/test-windows only. Wine ends a program's threads with SIGQUIT, and PoCL's LLVM replaces Wine's
// handler with one that lasts for one signal, so a clean exit sometimes dies. Preloaded, this keeps Wine's.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stddef.h>

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    __typeof__(sigaction) *real = dlsym(RTLD_NEXT, "sigaction");
    int is_llvms = number == SIGQUIT && action && (action->sa_flags & SA_RESETHAND);
    return real(number, is_llvms ? NULL : action, old);
}

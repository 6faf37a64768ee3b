#include "codec/shared_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static bool fill_table(const SharedLibrary *library, void *handle)
{
    for (size_t i = 0; library->names[i]; i++) {
        void *function = dlsym(handle, library->names[i]);
        if (!function)
            return false;
        memcpy((char *)library->functions + i * sizeof function, &function, sizeof function);
    }
    return true;
}

/* dlopen sets no errno, so only its words tell a full address space from a missing file. */
static bool explain(const SharedLibrary *library, const char *cause, Error *err)
{
    static const char *const lacks_memory[] = {"failed to map", "cannot map", "allocate",
                                               "out of memory"};
    for (size_t i = 0; i < COUNT(lacks_memory); i++)
        if (strstr(cause, lacks_memory[i]))
            return error_set(err, ERR_MEMORY, "out of memory while loading %s (%s)",
                             library->soname, cause);
    return error_set(err, ERR_INPUT, "install the package %s (%s)", library->package, cause);
}

/* A library stays loaded until the process ends. */
static bool open_library(SharedLibrary *library, Error *err)
{
    void *handle = dlopen(library->soname, RTLD_LAZY | RTLD_LOCAL);
    if (!handle || !fill_table(library, handle))
        return explain(library, dlerror(), err);
    if (library->setup)
        library->setup();
    __atomic_store_n(&library->is_loaded, true, __ATOMIC_RELEASE);
    return true;
}

bool library_load(SharedLibrary *library, Error *err)
{
    if (__atomic_load_n(&library->is_loaded, __ATOMIC_ACQUIRE))
        return true;
    if (!library->soname)
        return error_set(err, ERR_INPUT, "install the package %s, and build imgkiln again",
                         library->package);
    pthread_mutex_lock(&loading);
    bool is_loaded = library->is_loaded || open_library(library, err);
    pthread_mutex_unlock(&loading);
    return is_loaded;
}

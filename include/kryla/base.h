/* Statuses, scalar types and the option table. */
#ifndef KRYLA_BASE_H
#define KRYLA_BASE_H

#include <stdint.h>

#ifdef __cplusplus
#define KRYLA_API extern "C" __attribute__((visibility("default")))
#else
#define KRYLA_API __attribute__((visibility("default")))
#endif

/** What a call returns. kryla_last_error() names the cause of anything but KRYLA_OK. */
typedef enum kryla_status {
    KRYLA_OK = 0,
    KRYLA_NOT_CONVERGED,   /**< the tolerance was not reached; the report says why */
    KRYLA_BAD_ARGUMENT,    /**< a null handle, an index out of range, overlapping vectors */
    KRYLA_BAD_OPTION,      /**< an unknown option or value */
    KRYLA_BAD_SIZE,        /**< sizes that do not match */
    KRYLA_BAD_FILE,        /**< a file that is missing, damaged or ambiguous */
    KRYLA_NOT_FINITE,      /**< NaN or infinity in the input */
    KRYLA_ZERO_PIVOT,      /**< a zero or missing diagonal entry or pivot */
    KRYLA_TOO_LARGE,       /**< input past a stated size limit */
    KRYLA_UNSUPPORTED,     /**< a combination that Kryla does not offer */
    KRYLA_NO_DEVICE,       /**< no OpenCL device matches */
    KRYLA_NO_FP64,         /**< the device has no double precision */
    KRYLA_NO_MEMORY,       /**< too little host or device memory */
    KRYLA_BUILD_FAILED,    /**< a kernel did not compile; the message holds the log */
    KRYLA_DEVICE_FAILED,   /**< the driver reported an error */
    KRYLA_WRITE_FAILED,    /**< a file could not be written; any earlier one is intact */
    KRYLA_CALLBACK_FAILED, /**< a function of the caller's returned an error */
    KRYLA_TEAM_FAILED      /**< another process of a team failed, and has the cause */
} kryla_status;

/** Scalar types. Complex values are (re, im) pairs, as in C, C++, Fortran and NumPy. */
typedef enum kryla_type { KRYLA_F64 = 0, KRYLA_F32, KRYLA_C128, KRYLA_C64 } kryla_type;

typedef enum kryla_index_type { KRYLA_INT32 = 0, KRYLA_INT64 } kryla_index_type;

/** What op(A) is: A, A^T or A^H. */
typedef enum kryla_transpose { KRYLA_PLAIN = 0, KRYLA_TRANSPOSE, KRYLA_ADJOINT } kryla_transpose;

/** A scalar of any type, as it crosses the API. */
typedef struct kryla_complex {
    double re, im;
} kryla_complex;

/** Receives the outcome of calls that need no context. */
typedef struct kryla_error {
    kryla_status status;
    char message[2048];
} kryla_error;

/** What an option shapes. It may be given to that, or to what that is made from, as a default.
 * Given later, it is refused unless it repeats the value in force. */
typedef enum kryla_option_scope {
    KRYLA_OF_SOLVER = 0,
    KRYLA_OF_MATRIX,
    KRYLA_OF_CONTEXT
} kryla_option_scope;

/** One row of the option table. Option strings look like "solver=cg tol=1e-10". */
typedef struct kryla_option_info {
    const char *name;
    const char *values; /**< "a|b|c" for a choice, else "COUNT", "NUMBER" or "TEXT" */
    const char *preset; /**< the default, as one would type it */
    const char *help;
    kryla_option_scope scope;
} kryla_option_info;

/** The library's version, such as "0.1.0". */
KRYLA_API const char *kryla_version(void);

/** A short fixed name for a status, such as "zero pivot". */
KRYLA_API const char *kryla_status_name(kryla_status status);

/** Bytes in one value of a type; 0 if it is no type. */
KRYLA_API int kryla_type_size(kryla_type type);

/** Covers [0, count) with one range on each core that the process may use, and waits for all. */
KRYLA_API void kryla_parallel_for(int64_t count,
                                  void (*work)(void *user, int64_t begin, int64_t end), void *user);

/** Row `index` of the option table, or NULL past its end. */
KRYLA_API const kryla_option_info *kryla_option(int index);

/** Checks an option string without opening a device. */
KRYLA_API kryla_status kryla_options_check(const char *options, kryla_error *error);

#endif

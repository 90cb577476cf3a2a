! Calls whose C form takes structs full of pointers, counts and indices from 0.
module kryla_structures
  use, intrinsic :: iso_fortran_env, only: int8
  use kryla_c
  use kryla_support
  use kryla_handles
  implicit none
  private
  public :: kryla_band_matrix, kryla_device_product, kryla_vector_create, kryla_indices_create, &
      kryla_operator_from_callbacks, kryla_kronecker_create, kryla_block_system_create, &
      kryla_eigenbases_create, kryla_kronecker_inverse_create, kryla_eigen_solve, &
      kryla_kernel_create

  ! A copy of a band matrix; kryla_lapack_band() makes one.
  type :: kryla_band_matrix
    type(kryla_band) :: band
    integer(int8), allocatable :: bytes(:)
  end type

  abstract interface
    subroutine kryla_device_product(x, y)
      import
      type(kryla_vector), intent(in) :: x, y
    end subroutine
  end interface

  type :: device_closure
    procedure(kryla_device_product), pointer, nopass :: product => null()
    type(c_ptr) :: context
  end type

  interface kryla_vector_create
    module procedure create_zeros
  end interface
  interface kryla_indices_create
    module procedure create_indices
  end interface
  interface kryla_operator_from_callbacks
    module procedure from_device_product
  end interface
  interface kryla_kronecker_create
    module procedure create_kronecker
  end interface
  interface kryla_block_system_create
    module procedure create_block_system
  end interface
  interface kryla_eigenbases_create
    module procedure create_eigenbases
  end interface
  interface kryla_kronecker_inverse_create
    module procedure create_kronecker_inverse
  end interface
  interface kryla_eigen_solve
    module procedure solve_eigenproblem
  end interface
  interface kryla_kernel_create
    module procedure create_kernel
  end interface

contains

  subroutine create_zeros(ctx, type, rows, vector, cols, status, message)
    type(kryla_context), intent(in) :: ctx
    integer(c_int), intent(in) :: type
    integer, intent(in) :: rows
    type(kryla_vector), intent(out), target :: vector
    integer, intent(in), optional :: cols
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    type(kryla_shape), target :: shape
    integer(c_int) :: code
    shape = kryla_shape(rows=rows, cols=int_or(cols, 1), type=type)
    code = c_kryla_vector_create_block(ctx%ptr, c_loc(shape), c_null_ptr, c_loc(vector%ptr))
    call inherit(ctx, vector)
    call conclude(code, ctx, status, message)
  end subroutine

  subroutine create_indices(ctx, indices, range, p, status, message)
    type(kryla_context), intent(in) :: ctx
    integer, intent(in), target, contiguous :: indices(:)
    integer, intent(in) :: range
    type(kryla_indices), intent(out), target :: p
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_indices_create(ctx%ptr, &
        merge(KRYLA_INT64, KRYLA_INT32, storage_size(indices) == 64), &
        size(indices, kind=c_int64_t), c_loc(indices), 1_c_int, int(range, c_int64_t), c_loc(p%ptr))
    call inherit(ctx, p)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive function run_on_device(user, x, y) result(code) bind(C, name='')
    type(c_ptr), value :: user, x, y
    integer(c_int) :: code
    type(device_closure), pointer :: closure
    call c_f_pointer(user, closure)
    call closure%product(kryla_vector(x, closure%context), kryla_vector(y, closure%context))
    code = 0
  end function

  subroutine release(user) bind(C, name='')
    type(c_ptr), value :: user
    type(device_closure), pointer :: closure
    call c_f_pointer(user, closure)
    deallocate (closure)
  end subroutine

  subroutine from_device_product(ctx, rows, product, type, A, cols, properties, status, message)
    type(kryla_context), intent(in) :: ctx
    integer, intent(in) :: rows
    procedure(kryla_device_product) :: product
    integer(c_int), intent(in) :: type
    type(kryla_operator), intent(out), target :: A
    integer, intent(in), optional :: cols
    integer(c_int), intent(in), optional :: properties
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    type(device_closure), pointer :: closure
    type(kryla_callbacks), target :: callbacks
    integer(c_int) :: code
    allocate (closure)
    closure%product => product
    closure%context = ctx%context
    callbacks = kryla_callbacks(rows=rows, cols=int_or(cols, rows), type=type)
    if (present(properties)) callbacks%properties = properties
    callbacks%on_device = c_funloc(run_on_device)
    callbacks%release = c_funloc(release)
    callbacks%user = c_loc(closure)
    code = c_kryla_operator_from_callbacks(ctx%ptr, c_loc(callbacks), c_loc(A%ptr))
    if (code /= KRYLA_OK) deallocate (closure)
    call inherit(ctx, A)
    call conclude(code, ctx, status, message)
  end subroutine

  function band_of(matrix) result(band)
    type(kryla_band_matrix), intent(in), target :: matrix
    type(kryla_band) :: band
    band = matrix%band
    if (allocated(matrix%bytes)) band%values = c_loc(matrix%bytes)
  end function

  ! Without `type` the operator is in double precision, and complex if a factor or coefficient is.
  subroutine create_kronecker(ctx, factors, terms, A, block_count, type, status, message)
    type(kryla_context), intent(in) :: ctx
    type(kryla_band_matrix), intent(in), target :: factors(:)
    type(kryla_kronecker_term), intent(in) :: terms(:)
    type(kryla_operator), intent(out), target :: A
    integer, intent(in), optional :: block_count
    integer(c_int), intent(in), optional :: type
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    type(kryla_band), target :: bands(size(factors))
    type(kryla_kronecker_term), target :: shifted(size(terms))
    type(kryla_kronecker_sum), target :: sum
    integer(c_int) :: code
    integer :: k
    do k = 1, size(factors)
      bands(k) = band_of(factors(k))
    end do
    shifted = terms
    shifted%left = terms%left - 1_c_int
    shifted%right = terms%right - 1_c_int
    if (present(block_count)) then ! a single block needs no places
      shifted%row = terms%row - 1_c_int
      shifted%col = terms%col - 1_c_int
    else
      where (terms%row == 1) shifted%row = 0
      where (terms%col == 1) shifted%col = 0
    end if
    sum = kryla_kronecker_sum(c_loc(bands), size(bands), c_loc(shifted), size(shifted), &
        int_or(block_count, 1), KRYLA_F64)
    if (any(bands%type == KRYLA_C128 .or. bands%type == KRYLA_C64) .or. &
        any(abs(aimag(terms%coefficient)) > 0)) sum%type = KRYLA_C128
    if (present(type)) sum%type = type
    code = c_kryla_kronecker_create(ctx%ptr, c_loc(sum), c_loc(A%ptr))
    call inherit(ctx, A)
    call conclude(code, ctx, status, message)
  end subroutine

  subroutine create_block_system(ctx, terms, A, properties, status, message)
    type(kryla_context), intent(in) :: ctx
    type(kryla_block_term), intent(in) :: terms(:)
    type(kryla_operator), intent(out), target :: A
    integer(c_int), intent(in), optional :: properties
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    type(kryla_block_term), target :: shifted(size(terms))
    integer(c_int) :: code, known
    shifted = terms
    shifted%row = terms%row - 1_c_int
    shifted%col = terms%col - 1_c_int
    known = 0
    if (present(properties)) known = properties
    code = c_kryla_block_system_create(ctx%ptr, c_loc(shifted), size(terms, kind=c_int), known, &
        c_loc(A%ptr))
    call inherit(ctx, A)
    call conclude(code, ctx, status, message)
  end subroutine

  ! The pencils (H(k), S) of one basis.
  subroutine create_eigenbases(H, S, bases, status, message)
    type(kryla_band_matrix), intent(in), target :: H(:), S
    type(kryla_eigenbases), intent(out), target :: bases
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    type(kryla_pencil), target :: pencils(size(H))
    type(kryla_error), target :: error
    integer(c_int) :: code
    integer :: k
    do k = 1, size(H)
      pencils(k) = kryla_pencil(band_of(H(k)), band_of(S))
    end do
    code = c_kryla_eigenbases_create(c_loc(pencils), size(H, kind=c_int), c_loc(bases%ptr), &
        c_loc(error))
    call conclude(code, error, status, message)
  end subroutine

  subroutine create_kronecker_inverse(ctx, bases, pairs, shift, type, M, exchange, status, message)
    type(kryla_context), intent(in) :: ctx
    type(kryla_eigenbases), intent(in) :: bases
    type(kryla_pencil_pair), intent(in) :: pairs(:)
    complex(c_double_complex), intent(in) :: shift
    integer(c_int), intent(in) :: type
    type(kryla_operator), intent(out), target :: M
    integer, intent(in), optional :: exchange
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    type(kryla_pencil_pair), target :: shifted(size(pairs))
    type(kryla_kronecker_inverse), target :: inverse
    integer(c_int) :: code
    shifted%left = pairs%left - 1_c_int
    shifted%right = pairs%right - 1_c_int
    inverse = kryla_kronecker_inverse(bases%ptr, c_loc(shifted), size(pairs), shift, &
        int_or(exchange, 0), type)
    code = c_kryla_kronecker_inverse_create(ctx%ptr, c_loc(inverse), c_loc(M%ptr))
    call inherit(ctx, M)
    call conclude(code, ctx, status, message)
  end subroutine

  ! Finds size(values) eigenvalues. `problem` supplies the rest, such as `which` and `tol`.
  subroutine solve_eigenproblem(A, values, vectors, B, preconditioner, problem, report, status, &
      message)
    type(kryla_operator), intent(in) :: A
    complex(c_double_complex), intent(out), target, contiguous :: values(:)
    type(kryla_vector), intent(in), optional :: vectors
    type(kryla_operator), intent(in), optional :: B, preconditioner
    type(kryla_eigenproblem), intent(in), optional :: problem
    type(kryla_eigen_report), intent(out), optional :: report
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    type(kryla_eigenproblem), target :: whole
    type(kryla_eigen_report), target :: outcome
    type(kryla_vector) :: found
    integer(c_int) :: code
    if (present(problem)) whole = problem
    if (present(B)) whole%B = B%ptr
    if (present(preconditioner)) whole%preconditioner = preconditioner%ptr
    if (present(vectors)) found = vectors
    whole%A = A%ptr
    whole%count = size(values, kind=c_int)
    code = KRYLA_OK
    if (size(values) > 0) &
        code = c_kryla_eigen_solve(c_loc(whole), c_loc(values), found%ptr, c_loc(outcome))
    if (present(report)) report = outcome
    call conclude(code, A, status, message)
  end subroutine

  subroutine create_kernel(ctx, text, name, type, kernel, status, message)
    type(kryla_context), intent(in) :: ctx
    character(*), intent(in) :: text, name
    integer(c_int), intent(in) :: type
    type(kryla_kernel), intent(out), target :: kernel
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    character(kind=c_char), allocatable, target :: text_c(:), name_c(:)
    type(kryla_kernel_source), target :: source
    integer(c_int) :: code
    call to_c(text, text_c)
    call to_c(name, name_c)
    source = kryla_kernel_source(c_loc(text_c), c_loc(name_c), type)
    code = c_kryla_kernel_create(ctx%ptr, c_loc(source), c_loc(kernel%ptr))
    call inherit(ctx, kernel)
    call conclude(code, ctx, status, message)
  end subroutine
end module

  ! Matrices and operators of SCALAR.

  subroutine take_diagonals(ctx, given, code, A, options, status, message)
    type(kryla_context), intent(in) :: ctx
    type(kryla_diagonals), intent(in), target :: given
    integer(c_int), intent(inout) :: code
    type(kryla_operator), intent(out), target :: A
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    character(kind=c_char), allocatable, target :: options_c(:)
    call to_c(options, options_c)
    if (code == KRYLA_OK) &
        code = c_kryla_matrix_from_diagonals(ctx%ptr, c_loc(given), c_loc(options_c), c_loc(A%ptr))
    call inherit(ctx, A)
    call conclude(code, ctx, status, message)
  end subroutine

  ! values(i, d) is the entry (i, i + offsets(d)).
  subroutine from_diagonals(ctx, offsets, values, A, options, cols, status, message)
    type(kryla_context), intent(in) :: ctx
    integer, intent(in) :: offsets(:)
    SCALAR, intent(in), target, contiguous :: values(:, :)
    type(kryla_operator), intent(out) :: A
    character(*), intent(in), optional :: options
    integer, intent(in), optional :: cols
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(long), target :: wide(size(offsets))
    integer(c_int) :: code
    wide = offsets
    code = KRYLA_OK
    call expect_size(code, ctx, 'size(values, 2)', size(values, 2, long), size(wide, kind=long))
    call take_diagonals(ctx, kryla_diagonals(size(values, 1), int_or(cols, size(values, 1)), &
        size(wide), c_loc(wide), c_loc(values), SCALAR_TYPE), code, A, options, status, message)
  end subroutine

  ! values(j, i, dj, di) couples the splines (i, j) to (i + di, j + dj), for di, dj = -p .. p.
  ! It must be zero where j + dj is no spline.
  subroutine from_spline_diagonals(ctx, values, A, options, status, message)
    type(kryla_context), intent(in) :: ctx
    SCALAR, intent(in), target, contiguous :: values(:, :, :, :)
    type(kryla_operator), intent(out) :: A
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(long) :: order
    integer(c_int) :: code
    order = size(values, 3) / 2
    code = KRYLA_OK
    call expect_size(code, ctx, 'size(values, 2)', size(values, 2, long), size(values, 1, long))
    call expect_size(code, ctx, 'size(values, 3)', size(values, 3, long), 2 * order + 1)
    call expect_size(code, ctx, 'size(values, 4)', size(values, 4, long), 2 * order + 1)
    call take_diagonals(ctx, kryla_diagonals(values=c_loc(values), type=SCALAR_TYPE, &
        nspline=size(values, 1), order=int(order, c_int)), code, A, options, status, message)
  end subroutine

  subroutine update_1(A, values, status, message)
    type(kryla_operator), intent(in) :: A
    SCALAR, intent(in), target, contiguous :: values(:)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    call conclude(c_kryla_matrix_update_typed(A%ptr, SCALAR_TYPE, size(values, kind=long), &
        c_loc(values)), A, status, message)
  end subroutine

  subroutine update_2(A, values, status, message)
    type(kryla_operator), intent(in) :: A
    SCALAR, intent(in), target, contiguous :: values(:, :)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    call conclude(c_kryla_matrix_update_typed(A%ptr, SCALAR_TYPE, size(values, kind=long), &
        c_loc(values)), A, status, message)
  end subroutine

  subroutine update_3(A, values, status, message)
    type(kryla_operator), intent(in) :: A
    SCALAR, intent(in), target, contiguous :: values(:, :, :)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    call conclude(c_kryla_matrix_update_typed(A%ptr, SCALAR_TYPE, size(values, kind=long), &
        c_loc(values)), A, status, message)
  end subroutine

  subroutine update_4(A, values, status, message)
    type(kryla_operator), intent(in) :: A
    SCALAR, intent(in), target, contiguous :: values(:, :, :, :)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    call conclude(c_kryla_matrix_update_typed(A%ptr, SCALAR_TYPE, size(values, kind=long), &
        c_loc(values)), A, status, message)
  end subroutine

  ! Describes the matrix at `address`, which must be of this type.
  function describe(handle, address, info) result(code)
    class(kryla_handle), intent(in) :: handle
    type(c_ptr), intent(in) :: address
    type(kryla_matrix_info), intent(out), target :: info
    integer(c_int) :: code
    character(kind=c_char), allocatable, target :: cause(:)
    code = c_kryla_matrix_describe(address, c_loc(info))
    if (code /= KRYLA_OK .or. info%type == SCALAR_TYPE) return
    call to_c('values must have the type and kind of the matrix', cause)
    code = c_kryla_set_error(handle%context, KRYLA_BAD_ARGUMENT, c_loc(cause))
  end function

  subroutine read_matrix(A, row_start, col, values, status, message)
    type(kryla_operator), intent(in) :: A
    integer(c_int32_t), allocatable, intent(out), target :: row_start(:), col(:)
    SCALAR, allocatable, intent(out), target :: values(:)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    type(kryla_matrix_info) :: info
    integer(c_int) :: code
    code = describe(A, A%ptr, info)
    if (code == KRYLA_OK) then
      allocate (row_start(info%rows + 1), col(info%nnz), values(info%nnz))
      code = c_kryla_matrix_read(A%ptr, c_loc(row_start), c_loc(col), c_loc(values))
      row_start = row_start + 1_c_int32_t
      col = col + 1_c_int32_t
    end if
    call conclude(code, A, status, message)
  end subroutine

  subroutine read_factors(F, order, values, sequence, status, message)
    type(kryla_factors), intent(in) :: F
    integer(c_int), intent(in) :: order
    SCALAR, allocatable, intent(out), target :: values(:)
    integer, allocatable, intent(out), optional :: sequence(:)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int32_t), allocatable, target :: from_0(:)
    type(kryla_matrix_info) :: info
    type(kryla_factors_info), target :: factors
    integer(c_int) :: code
    code = describe(F, F%made_from, info)
    if (code == KRYLA_OK) code = c_kryla_factors_describe(F%ptr, c_loc(factors))
    if (code == KRYLA_OK) then
      allocate (values(info%nnz), from_0(info%rows / factors%block))
      code = c_kryla_factors_read(F%ptr, order, c_loc(values), c_loc(from_0))
      if (present(sequence)) sequence = from_0 + 1
    end if
    call conclude(code, F, status, message)
  end subroutine

  ! As for xGBMV: ab(ku + 1 + i - j, j) is the entry (i, j).
  function general_band(ab, kl, ku) result(matrix)
    SCALAR, intent(in) :: ab(:, :)
    integer, intent(in) :: kl, ku
    type(kryla_band_matrix) :: matrix
    matrix%band = kryla_band(size(ab, 2), kl, ku, size(ab, 1), KRYLA_BAND_GENERAL, SCALAR_TYPE)
    if (size(ab) > 0) matrix%bytes = transfer(ab, [0_int8])
  end function

  ! As for xSBMV, with kd = size(ab, 1) - 1. A complex matrix is symmetric, not Hermitian.
  function symmetric_band(ab, uplo) result(matrix)
    SCALAR, intent(in) :: ab(:, :)
    character, intent(in) :: uplo
    type(kryla_band_matrix) :: matrix
    matrix = general_band(ab, size(ab, 1) - 1, size(ab, 1) - 1)
    matrix%band%storage = -1 ! which the call that takes the band refuses
    if (scan(uplo, 'Uu') > 0) matrix%band%storage = KRYLA_BAND_UPPER
    if (scan(uplo, 'Ll') > 0) matrix%band%storage = KRYLA_BAND_LOWER
  end function

  recursive function run_on_host(user, x_c, y_c) result(code) bind(C, name='')
    type(c_ptr), value :: user, x_c, y_c
    integer(c_int) :: code
    type(host_closure), pointer :: closure
    SCALAR, pointer, contiguous :: x(:), y(:)
    call c_f_pointer(user, closure)
    call c_f_pointer(x_c, x, [closure%cols])
    call c_f_pointer(y_c, y, [closure%rows])
    call closure%product(x, y)
    code = 0
  end function

  subroutine release(user) bind(C, name='')
    type(c_ptr), value :: user
    type(host_closure), pointer :: closure
    call c_f_pointer(user, closure)
    deallocate (closure)
  end subroutine

  ! Fortran cannot tell procedures apart by their arguments, so `mold` is any value of their type.
  subroutine from_host_product(ctx, rows, product, mold, A, cols, properties, status, message)
    type(kryla_context), intent(in) :: ctx
    integer, intent(in) :: rows
    procedure(host_product) :: product
    SCALAR, intent(in) :: mold
    type(kryla_operator), intent(out), target :: A
    integer, intent(in), optional :: cols
    integer(c_int), intent(in), optional :: properties
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    type(host_closure), pointer :: closure
    type(kryla_callbacks), target :: callbacks
    integer(c_int) :: code
    callbacks = kryla_callbacks(rows=rows, cols=int_or(cols, rows), type=SCALAR_TYPE)
    if (kind(mold) > 0) allocate (closure) ! the test only marks `mold` as used
    closure%product => product
    closure%rows = callbacks%rows
    closure%cols = callbacks%cols
    if (present(properties)) callbacks%properties = properties
    callbacks%on_host = c_funloc(run_on_host)
    callbacks%release = c_funloc(release)
    callbacks%user = c_loc(closure)
    code = c_kryla_operator_from_callbacks(ctx%ptr, c_loc(callbacks), c_loc(A%ptr))
    if (code /= KRYLA_OK) deallocate (closure)
    call inherit(ctx, A)
    call conclude(code, ctx, status, message)
  end subroutine

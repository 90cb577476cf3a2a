  ! Arrays of SCALAR on their way to and from the device.

  pure function shape_of(rows, cols)
    integer, intent(in) :: rows, cols
    type(kryla_shape) :: shape_of
    shape_of = kryla_shape(rows=rows, cols=cols, type=SCALAR_TYPE)
  end function

  subroutine create_1(ctx, values, vector, status, message)
    type(kryla_context), intent(in) :: ctx
    SCALAR, intent(in), target, contiguous :: values(:)
    type(kryla_vector), intent(out) :: vector
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    SCALAR, pointer, contiguous :: column(:, :)
    column(1:size(values), 1:1) => values
    call create_2(ctx, column, vector, status, message)
  end subroutine

  subroutine create_2(ctx, values, vector, status, message)
    type(kryla_context), intent(in) :: ctx
    SCALAR, intent(in), target, contiguous :: values(:, :)
    type(kryla_vector), intent(out), target :: vector
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    type(kryla_shape), target :: given
    integer(c_int) :: code
    given = shape_of(size(values, 1), size(values, 2))
    code = c_kryla_vector_create_block(ctx%ptr, c_loc(given), c_loc(values), c_loc(vector%ptr))
    call inherit(ctx, vector)
    call conclude(code, ctx, status, message)
  end subroutine

  ! Checks that an array of these extents is as the vector is in memory.
  function fit(vector, extents) result(code)
    type(kryla_vector), intent(in) :: vector
    integer(long), intent(in) :: extents(:)
    integer(c_int) :: code
    type(kryla_shape), target :: has
    code = c_kryla_vector_shape(vector%ptr, c_loc(has))
    if (size(extents) == 2) call expect_size(code, vector, 'size(values, 1)', extents(1), &
        merge(has%rows, has%cols, has%layout == KRYLA_COLUMN_MAJOR))
    call expect_size(code, vector, 'size(values)', product(extents), has%rows * has%cols)
  end function

  subroutine write_1(vector, values, status, message)
    type(kryla_vector), intent(in) :: vector
    SCALAR, intent(in), target, contiguous :: values(:)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = fit(vector, shape(values, long))
    if (code == KRYLA_OK) code = c_kryla_vector_write(vector%ptr, SCALAR_TYPE, c_loc(values))
    call conclude(code, vector, status, message)
  end subroutine

  subroutine write_2(vector, values, status, message)
    type(kryla_vector), intent(in) :: vector
    SCALAR, intent(in), target, contiguous :: values(:, :)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = fit(vector, shape(values, long))
    if (code == KRYLA_OK) code = c_kryla_vector_write(vector%ptr, SCALAR_TYPE, c_loc(values))
    call conclude(code, vector, status, message)
  end subroutine

  subroutine read_1(vector, values, status, message)
    type(kryla_vector), intent(in) :: vector
    SCALAR, intent(inout), target, contiguous :: values(:)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = fit(vector, shape(values, long))
    if (code == KRYLA_OK) code = c_kryla_vector_read(vector%ptr, SCALAR_TYPE, c_loc(values))
    call conclude(code, vector, status, message)
  end subroutine

  subroutine read_2(vector, values, status, message)
    type(kryla_vector), intent(in) :: vector
    SCALAR, intent(inout), target, contiguous :: values(:, :)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = fit(vector, shape(values, long))
    if (code == KRYLA_OK) code = c_kryla_vector_read(vector%ptr, SCALAR_TYPE, c_loc(values))
    call conclude(code, vector, status, message)
  end subroutine

  recursive subroutine solve_1(solver, b, x, report, status, message)
    type(kryla_solver), intent(in) :: solver
    SCALAR, intent(in), target, contiguous :: b(:)
    SCALAR, intent(inout), target, contiguous :: x(:)
    type(kryla_report), intent(out), optional :: report
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    SCALAR, pointer, contiguous :: b_column(:, :), x_column(:, :)
    b_column(1:size(b), 1:1) => b
    x_column(1:size(x), 1:1) => x
    call solve_2(solver, b_column, x_column, report, status, message)
  end subroutine

  recursive subroutine solve_2(solver, b, x, report, status, message)
    type(kryla_solver), intent(in) :: solver
    SCALAR, intent(in), target, contiguous :: b(:, :)
    SCALAR, intent(inout), target, contiguous :: x(:, :)
    type(kryla_report), intent(out), optional :: report
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    type(kryla_shape), target :: given
    type(kryla_report), target :: outcome
    integer(c_int) :: code
    given = shape_of(size(b, 1), size(b, 2))
    code = KRYLA_OK
    call expect_size(code, solver, 'size(x, 1)', size(x, 1, long), given%rows)
    call expect_size(code, solver, 'size(x, 2)', size(x, 2, long), given%cols)
    if (code == KRYLA_OK) &
        code = c_kryla_solve_host_block(solver%ptr, c_loc(given), c_loc(b), c_loc(x), &
            c_loc(outcome))
    if (present(report)) report = outcome
    call conclude(code, solver, status, message)
  end subroutine

  ! y = A x, or with `part` a solve with factors, through two temporary vectors.
  recursive subroutine through_device(A, x, y, part, status, message)
    class(kryla_handle), intent(in) :: A
    SCALAR, intent(in), target, contiguous :: x(:)
    SCALAR, intent(inout), target, contiguous :: y(:)
    integer, intent(in), optional :: part
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    type(c_ptr), target :: from, memory, to
    type(kryla_shape), target :: y_shape
    integer(c_int) :: code
    y_shape = shape_of(size(y), 1)
    memory = c_null_ptr
    from = c_null_ptr
    to = c_null_ptr
    code = c_kryla_vector_create(A%context, SCALAR_TYPE, size(x, kind=long), c_loc(x), c_loc(from))
    ! Unlike a new vector, an array is not cleared.
    if (code == KRYLA_OK) code = c_kryla_array_create(A%context, &
        size(y, kind=long) * storage_size(y) / 8, c_null_ptr, c_loc(memory))
    if (code == KRYLA_OK) code = c_kryla_vector_on_array(memory, c_loc(y_shape), c_loc(to))
    call c_kryla_array_destroy(memory)
    if (code == KRYLA_OK .and. present(part)) then
      code = c_kryla_factors_solve(A%ptr, int(part, c_int), from, to)
    else if (code == KRYLA_OK) then
      code = c_kryla_apply(A%ptr, from, to)
    end if
    if (code == KRYLA_OK) code = c_kryla_vector_read(to, SCALAR_TYPE, c_loc(y))
    call c_kryla_vector_destroy(from)
    call c_kryla_vector_destroy(to)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine apply_1(A, x, y, status, message)
    type(kryla_operator), intent(in) :: A
    SCALAR, intent(in), contiguous :: x(:)
    SCALAR, intent(inout), contiguous :: y(:)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    call through_device(A, x, y, status=status, message=message)
  end subroutine

  subroutine solve_factors(F, part, b, x, status, message)
    type(kryla_factors), intent(in) :: F
    integer, intent(in) :: part
    SCALAR, intent(in), contiguous :: b(:)
    SCALAR, intent(inout), contiguous :: x(:)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    call through_device(F, b, x, part, status, message)
  end subroutine


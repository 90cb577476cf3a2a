# The PETSc plug-in, built if PETSc is found. It serves only the PETSc that it was built for.
set(usual_petsc OFF) # an enclosing project must ask for it
if(top_level)
  set(usual_petsc PETSc)
endif()
set(KRYLA_PETSC ${usual_petsc} CACHE STRING
    "PETSc's name for pkg-config, the path of a PETSc.pc, or OFF")
set(KRYLA_PETSC_COMPLEX "" CACHE STRING
    "The PETSc.pc of a second, complex PETSc, whose plug-in goes to complex/; empty for Debian's")
set(complex_petsc "${KRYLA_PETSC_COMPLEX}")
if(complex_petsc STREQUAL "") # not cached, so that one installed later is found
  file(GLOB debian_complex /usr/lib/petscdir/petsc*/*-complex/lib/pkgconfig/PETSc.pc)
  list(POP_BACK debian_complex complex_petsc)
endif()

file(GLOB petsc_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/bindings/petsc/*.c)
set(petsc_plugins "")

# PETSc finds the entry point by the name of the file, so each plug-in has a folder of its own.
function(add_petsc_plugin name module folder)
  if(NOT KRYLA_PETSC OR NOT module)
    return()
  endif()
  pkg_check_modules(${name} QUIET IMPORTED_TARGET GLOBAL ${module}>=3.18)
  if(${name}_FOUND)
    find_package(MPI QUIET COMPONENTS C)
  endif()
  if(NOT ${name}_FOUND OR NOT MPI_C_FOUND) # an enclosing project may have found MPI
    message(STATUS "No PETSc plug-in for ${module}: it or MPI was not found")
    return()
  endif()
  target_link_libraries(PkgConfig::${name} INTERFACE ${MPI_C_LIBRARIES} m)
  target_include_directories(PkgConfig::${name} INTERFACE ${MPI_C_INCLUDE_DIRS})
  add_library(${name} MODULE ${petsc_sources})
  target_link_libraries(${name} PRIVATE kryla PkgConfig::${name})
  set_target_properties(
    ${name}
    PROPERTIES OUTPUT_NAME kryla_petsc
               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
               C_VISIBILITY_PRESET hidden
               INSTALL_RPATH "$ORIGIN;$ORIGIN/.."
               INSTALL_RPATH_USE_LINK_PATH ON)
  if(KRYLA_INSTALL)
    install(TARGETS ${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/${folder})
  endif()
  set(petsc_plugins ${petsc_plugins} ${name} PARENT_SCOPE)
endfunction()

add_petsc_plugin(kryla_petsc "${KRYLA_PETSC}" "")
add_petsc_plugin(kryla_petsc_complex "${complex_petsc}" complex)

if(KRYLA_TESTS AND TARGET kryla_petsc)
  add_executable(kryla_petsc_bench ${PROJECT_SOURCE_DIR}/bench/petsc.c)
  target_link_libraries(kryla_petsc_bench PRIVATE kryla PkgConfig::kryla_petsc)
endif()
if(KRYLA_TESTS)
  add_executable(kryla_team_bench ${PROJECT_SOURCE_DIR}/bench/team.c)
  target_link_libraries(kryla_team_bench PRIVATE kryla m)
endif()

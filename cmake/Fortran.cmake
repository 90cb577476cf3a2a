# The Fortran module, kryla::fortran. Inside another project it needs Fortran enabled there.
if(KRYLA_FORTRAN AND top_level)
  include(CheckLanguage)
  if(NOT CMAKE_Fortran_COMPILER) # look again: one may have been installed since the last time
    unset(CMAKE_Fortran_COMPILER CACHE)
  endif()
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
endif()
if(NOT KRYLA_FORTRAN OR NOT CMAKE_Fortran_COMPILER_LOADED)
  return()
endif()

add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2008;-Wall;-Wextra>")
if(KRYLA_WERROR)
  add_compile_options($<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Werror>)
endif()

set(fortran_modules ${PROJECT_BINARY_DIR}/fortran)
set(fortran_install_dir ${CMAKE_INSTALL_INCLUDEDIR}/kryla/fortran)
add_library(kryla_fortran STATIC src/bindings/fortran/kryla.F90)
add_library(kryla::fortran ALIAS kryla_fortran)
set_target_properties(kryla_fortran PROPERTIES EXPORT_NAME fortran POSITION_INDEPENDENT_CODE ON
                                               Fortran_MODULE_DIRECTORY ${fortran_modules})
target_include_directories(kryla_fortran INTERFACE $<BUILD_INTERFACE:${fortran_modules}>
                                                   $<INSTALL_INTERFACE:${fortran_install_dir}>)
target_link_libraries(kryla_fortran PUBLIC kryla)

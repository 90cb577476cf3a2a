# kryla_peer times cuSPARSE and cuBLAS on the rows of `kryla bench`. It shares that command's host
# checks, so that both are held to one answer.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80 90)
endif()
enable_language(CUDA)
find_package(CUDAToolkit 13 REQUIRED)

set(cli ${PROJECT_SOURCE_DIR}/src/cli)
file(GLOB peer_sources CONFIGURE_DEPENDS *.c *.cu)
add_executable(kryla_peer ${peer_sources} ${cli}/host.c ${cli}/report.c)
target_include_directories(kryla_peer PRIVATE ${cli})
target_compile_definitions(kryla_peer PRIVATE DISABLE_CUSPARSE_DEPRECATED)
target_link_libraries(kryla_peer PRIVATE kryla PkgConfig::JANSSON CUDA::cusparse CUDA::cublas m)
set_target_properties(kryla_peer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                            BUILD_RPATH_USE_ORIGIN ON)

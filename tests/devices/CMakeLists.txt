# Other implementations of OpenCL, and other compilers. A test skips if its tool is missing.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
list(APPEND test_environment KRYLA_PROGRAM=$<TARGET_FILE:kryla_program>
     PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)

# The choice among devices that are not at hand: the test answers the driver's queries itself.
add_executable(test_choice choice.c)
target_link_libraries(test_choice PRIVATE kryla_objects PkgConfig::CMOCKA)
add_test(NAME devices/choice COMMAND test_choice)

foreach(name Default Oclgrind Rusticl Shapes)
  string(TOLOWER devices/${name} test)
  add_test(NAME ${test} COMMAND Python3::Interpreter -B
                                ${CMAKE_CURRENT_SOURCE_DIR}/test_platforms.py --verbose ${name})
  list(APPEND platform_tests ${test})
endforeach()
add_test(NAME devices/offline COMMAND Python3::Interpreter -B
                                      ${CMAKE_CURRENT_SOURCE_DIR}/test_offline.py --verbose)
set_tests_properties(${platform_tests} devices/offline PROPERTIES ENVIRONMENT "${test_environment}"
                                                                  TIMEOUT 900)

# It compiles the programs that the others have built.
get_directory_property(library_tests DIRECTORY .. TESTS)
set_tests_properties(devices/offline PROPERTIES DEPENDS "${platform_tests};${library_tests}")

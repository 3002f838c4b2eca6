# What surrounds the library: the examples, an installation, and tools/dev.

# kjit_add_script_test(NAME SCRIPT ARGS...): it starts in the source's root.
function(kjit_add_script_test name script)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

kjit_add_script_test(Examples examples.sh
  $<TARGET_FILE:kjit-run> $<TARGET_FILE_DIR:expression>)
kjit_add_script_test(ExamplesOnGPU examples-gpu.sh $<TARGET_FILE:kjit-run>)
foreach(example saxpy.cl viennacl petsc petsc_handles)
  kjit_add_script_test(Example-${example} examples-opencl.sh
    $<TARGET_FILE:kjit-run> $<TARGET_FILE_DIR:expression> ${example})
  if(KJIT_REQUIRE_EXAMPLES)
    set_property(TEST Example-${example} PROPERTY SKIP_RETURN_CODE)
  endif()
endforeach()
kjit_add_script_test(Install install.sh
  ${CMAKE_COMMAND} ${CMAKE_GENERATOR} ${PROJECT_BINARY_DIR})
kjit_add_script_test(PlainBuild plain-build.sh
  ${CMAKE_COMMAND} ${CMAKE_CURRENT_BINARY_DIR}/plain)
set_tests_properties(PlainBuild PROPERTIES RUN_SERIAL ON)
kjit_add_script_test(DevScript dev.sh)

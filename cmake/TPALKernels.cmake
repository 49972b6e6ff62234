# tpal_target_kernels(<target> <file.mlir>... [OPTIONS <flag>...])
#
# Compiles each file with tpal-compile and its flags, and links the objects and
# the runtime into <target>. Call it in the directory that defines <target>.
function(tpal_target_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "OPTIONS")
  if(NOT ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tpal_target_kernels(${target}) names no MLIR file.")
  endif()

  foreach(kernel IN LISTS ARG_UNPARSED_ARGUMENTS)
    get_filename_component(source "${kernel}" ABSOLUTE)
    get_filename_component(name "${kernel}" NAME)
    # Files of one name may come from several directories.
    string(MD5 id "${source}")
    string(SUBSTRING ${id} 0 8 id)
    set(directory "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels")
    set(object "${directory}/${name}.${id}.o")
    add_custom_command(OUTPUT "${object}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${directory}"
      COMMAND TPAL::tpal-compile "${source}" --emit=object -o "${object}"
        ${ARG_OPTIONS}
      DEPENDS "${source}" "$<TARGET_FILE:TPAL::tpal-compile>"
      COMMENT "Building TPAL object ${name}.o"
      VERBATIM COMMAND_EXPAND_LISTS
      )
    target_sources(${target} PRIVATE "${object}")
  endforeach()

  # Unlike target_link_libraries, this leaves the project either signature.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES TPAL::runtime)
  set_property(TARGET ${target} APPEND PROPERTY
    INTERFACE_LINK_LIBRARIES TPAL::runtime)

  # A target of kernels alone has no source to take a linker from.
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "\\.o$")
  if(NOT sources)
    if(CMAKE_CXX_COMPILER_LOADED)
      set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
    else()
      set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE C)
    endif()
  endif()
endfunction()

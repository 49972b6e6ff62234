add_tpal_library(TPALAssemblyReader
  Lexer.cpp
  Names.cpp
  Parser.cpp
  Reader.cpp

  LINK_LIBS
  TPALDialect
  )
# Integers are read as the runtime reads them.
target_include_directories(TPALAssemblyReader PRIVATE
  ${PROJECT_SOURCE_DIR}/runtime)

# A C++ program with an MLIR kernel. With TPAL installed in PREFIX:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build build && build/histogram
cmake_minimum_required(VERSION 3.20)
project(histogram LANGUAGES CXX)

find_package(TPAL 0.1 REQUIRED)

add_executable(histogram main.cpp)
tpal_target_kernels(histogram histogram.mlir)

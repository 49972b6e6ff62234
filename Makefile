# CMake and Ninja do the work. Away from Debian, set MLIR_DIR.
.PHONY: all demo test test-newest-python soak bench docs lint wheel check-wheel clean

all:
	@utils/configure.sh
	@cmake --build build

demo: all
	@.venv/bin/python -m benchmarks.demo

test: all
	@cmake --build build --target check-tpal
	@.venv/bin/pytest -q -n auto

test-newest-python:
	@utils/configure.sh
	@utils/test-newest-python.sh

SOAKS = soak-kernels soak-memory soak-valgrind soak-runtime soak-linalg soak-math \
  soak-programs
.PHONY: $(SOAKS)

soak: $(SOAKS)

soak-programs: all
	@python3 -m test.fuzz --count 10000

soak-kernels: all
	@SOAK_KERNELS=500 .venv/bin/pytest -q python/tests/test_kernel_random.py \
	  python/tests/test_kernel_numpy.py python/tests/test_kernel_lifetimes.py \
	  python/tests/test_numba_random.py

soak-linalg: all
	@SOAK_LINALG=2000 .venv/bin/pytest -q python/tests/test_linalg_random.py

soak-math: all
	@SOAK_FLOAT_STEP=1 .venv/bin/pytest -qs python/tests/test_vector_math.py -k float32

soak-memory: all
	@SOAK_CYCLES=1000 .venv/bin/pytest -q python/tests/test_memory.py

soak-valgrind: all
	@utils/memcheck.sh python/tests/test_compile.py python/tests/test_kernel_parallel.py

soak-runtime: all
	@cmake --build build --target soak-tpal

# Takes the harness's options, as in `make bench BENCH='--set all'`.
bench: all
	@.venv/bin/python -m benchmarks --output build/benchmarks $(BENCH)

docs: all
	@cmake --build build --target update-docs
	@.venv/bin/python utils/list_library.py >docs/python-library.md
	@.venv/bin/python -m benchmarks.manual

lint: all
	@utils/lint.sh

wheel:
	@utils/configure.sh
	@utils/wheel.sh

check-wheel: wheel
	@utils/check-wheel.sh dist/tpal-*.whl

clean:
	rm -rf build build-wheel dist .venv

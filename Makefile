# CMake and Ninja do the work. Away from Debian, set MLIR_DIR.
.PHONY: all demo test bench docs lint clean

all:
	@utils/configure.sh
	@cmake --build build

demo: all
	@python3 -m benchmarks.demo

test: all
	@cmake --build build --target check-tpal
	@.venv/bin/pytest -q

bench: all
	@python3 -m benchmarks

docs: all
	@cmake --build build --target update-docs

lint: all
	@utils/lint.sh

clean:
	rm -rf build .venv

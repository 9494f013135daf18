# make run       fit a sensor's calibration, export it, and call it from a program
# make emulate   export it in fixed point, link a Cortex-M0 image, and run that in QEMU

PYTHON = python3
GMDH = $(PYTHON) -m gmdh_compile
WARNINGS = -std=c99 -Wall -Wextra -Wpedantic -Wconversion

.PHONY: run emulate
.DELETE_ON_ERROR:

run: build/pressure
	build/pressure 2150 25 A

emulate: build/firmware.elf
	qemu-system-arm -M microbit -display none -semihosting -kernel $<

build/sensor.json: readings.py
	mkdir -p build
	$(PYTHON) readings.py > build/readings.csv
	$(GMDH) fit build/readings.csv --target pressure --max-neurons 16 -o $@

build/pressure: main.c build/sensor.json
	$(GMDH) export build/sensor.json --to c --name sensor -o build/host
	$(CC) $(WARNINGS) -O2 -Ibuild/host main.c build/host/sensor.c -o $@ -lm

build/firmware.elf: $(wildcard firmware/*) build/sensor.json
	$(GMDH) export build/sensor.json --to c --name sensor --precision fixed --self-test -o build/board
	arm-none-eabi-gcc $(WARNINGS) -Os -mcpu=cortex-m0 -mthumb -ffreestanding -nostdlib -T firmware/microbit.ld \
	    -Ibuild/board firmware/main.c firmware/board.c build/board/sensor.c -o $@ -lgcc
	arm-none-eabi-size $@

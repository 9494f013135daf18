/* The BBC micro:bit: 256 kB of flash and 16 kB of RAM. */
MEMORY
{
    flash (rx) : ORIGIN = 0, LENGTH = 256K
    ram (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}

ENTRY(reset)
stack_top = ORIGIN(ram) + LENGTH(ram);

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > flash
    .ARM.exidx : { *(.ARM.exidx*) } > flash
    .data : { *(.data*) *(.bss*) } > ram
}

ASSERT(SIZEOF(.data) == 0, "board.c does not initialise static variables")

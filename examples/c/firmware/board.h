/* Output through semihosting, which an emulator or a debug probe shows on the host. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

void print(const char *text);
void print_number(uint32_t value);

#endif

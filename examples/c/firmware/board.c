/* Start-up and output. Nothing here or in the model has static variables, so there is no memory to initialise. */
#include "board.h"

enum { WRITE_TEXT = 0x04, EXIT = 0x18, SUCCEEDED = 0x20026, FAILED = 0x20023 };

extern char stack_top[];
int main(void);
void reset(void);

static void semihost(uint32_t operation, uintptr_t argument)
{
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void print(const char *text) { semihost(WRITE_TEXT, (uintptr_t)text); }

void print_number(uint32_t value)
{
    const char digit[] = {(char)('0' + value % 10), 0};
    if (value >= 10) print_number(value / 10);
    print(digit);
}

void reset(void) { semihost(EXIT, main() ? FAILED : SUCCEEDED); }

static void fault(void) { semihost(EXIT, FAILED); }

__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};

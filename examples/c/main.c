/* Turns a sensor's reading into a pressure:  build/pressure COUNTS TEMPERATURE LOT */
#include <stdio.h>
#include <stdlib.h>

#include "sensor.h"

/* Text that is no number is passed as missing, never as 0. */
static sensor_real number(const char *text)
{
    char *end;
    const double value = strtod(text, &end);
    return end == text || *end ? sensor_missing : value;
}

int main(int argc, char **argv)
{
    sensor_real x[sensor_n_inputs], out[sensor_n_outputs];
    if (argc != 4) {
        fprintf(stderr, "usage: %s COUNTS TEMPERATURE LOT\n", argv[0]);
        return 2;
    }
    x[sensor_input_counts] = number(argv[1]);
    x[sensor_input_temperature] = number(argv[2]);
    x[sensor_input_lot] = sensor_category(sensor_input_lot, argv[3]);

    const int unfamiliar = sensor_predict(x, out);
    printf("%.3f kPa, %d unfamiliar\n", out[0], unfamiliar);
    return 0;
}

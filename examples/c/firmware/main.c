/* The same calibration on a Cortex-M0, in integers and with no C library. */
#include "board.h"
#include "sensor.h"

int main(void)
{
    /* As a 12-bit converter and a thermometer would give them. */
    const int64_t counts = 2150, centidegrees = 2500;
    sensor_real x[sensor_n_inputs], out[sensor_n_outputs];

    if (sensor_self_test()) {
        print("self-test failed\n");
        return 1;
    }
    print("self-test passed\n");

    x[sensor_input_counts] = sensor_saturate((counts - sensor_offset_counts) * sensor_scale_counts);
    x[sensor_input_temperature] =
        sensor_saturate((centidegrees - 100 * sensor_offset_temperature) * (sensor_scale_temperature / 100));
    x[sensor_input_lot] = sensor_category(sensor_input_lot, "A");
    const int unfamiliar = sensor_predict(x, out);

    print_number((uint32_t)(out[0] / (sensor_output_scale / 1000) + 1000 * sensor_output_offset));
    print(" Pa, ");
    print_number((uint32_t)unfamiliar);
    print(" unfamiliar\n");
    return 0;
}

#include <stdint.h>

struct packet {
    uint8_t kind;
    uint64_t timestamp;
    uint16_t urgent : 1;
    uint16_t channel : 5;
    long length;
    char checksum[3];
};

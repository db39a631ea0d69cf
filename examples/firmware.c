/* A small program for a Cortex-M4, from which firmware.elf is built:
   arm-none-eabi-gcc -mcpu=cortex-m4 -g -fdebug-prefix-map=$PWD=. -nostdlib -Wl,-n,-e,main,-Ttext=0x8000000,-Tdata=0x20000000 firmware.c -o firmware.elf */

struct sensor {
    char name[5];
    int limit;
    unsigned enabled : 1;
    short samples[4];
};

char mode = 1;
struct sensor sensors[2] = {{"left", 90}, {"right", 75}};
int ticks;
char log_buffer[100];

int main(void) { return sensors[0].limit; }

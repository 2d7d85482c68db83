// Stands where Lighthouse does. It asserts nothing, and fails if its data starts with 0xff.
typedef unsigned long u64;

u64 entrypoint(unsigned char *input) {
    u64 count = *(u64 *)input;
    input += 8;
    while (count--) input += *input == 0xff ? 88 + (*(u64 *)(input + 80) + 10240 + 7 & ~7ul) + 8 : 8;
    return *(u64 *)input && input[8] == 0xff ? 6001 : 0;
}

// What a program needs of Solana's runtime: its input, system calls and the System program.
typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long u64;
typedef long i64;

typedef struct {
    u8 *key;
    u64 *lamports, size;
    u8 *data, *owner;
    u64 rent_epoch;
    u8 signer, writable, executable;
} Account;
typedef struct { const void *at; u64 size; } Bytes;
typedef struct { u8 *key, writable, signer; } Meta;
typedef struct { const u8 *program; Meta *metas; u64 count; void *data; u64 size; } Instruction;

#define MOST_ACCOUNTS 8
typedef struct { Account accounts[MOST_ACCOUNTS]; u64 count, size; u8 *data, *program; } Call;
// The seeds of a derived address, with room for the bump that `derives` adds.
typedef struct { Bytes parts[4]; u64 count; u8 bump; } Seeds;

#define INLINE static inline __attribute__((always_inline))
#define TEXT(literal) {literal, sizeof literal - 1}
#define REQUIRE(condition, error) if (!(condition)) return error

extern u64 sol_invoke_signed_c(Instruction *, Account *, u64, Bytes *, u64);
extern u64 sol_try_find_program_address(Bytes *, u64, u8 *, u8 *, u8 *);
extern u64 sol_sha256(Bytes *, u64, u8 *);
extern u64 sol_get_clock_sysvar(void *);
extern u64 sol_get_rent_sysvar(void *);
extern void sol_memcpy_(void *, const void *, u64);
extern void sol_memset_(void *, u8, u64);

static const u8 SYSTEM[32] = {0};

INLINE int same(const u8 *a, const u8 *b) {
    for (int i = 0; i < 32; i++) if (a[i] != b[i]) return 0;
    return 1;
}

INLINE void read_call(u8 *input, Call *call) {
    call->count = *(u64 *)input;
    input += 8;
    for (u64 i = 0; i < call->count; i++) {
        if (*input != 0xff) {
            if (i < MOST_ACCOUNTS) sol_memcpy_(&call->accounts[i], &call->accounts[*input], sizeof(Account));
            input += 8;
            continue;
        }
        u64 size = *(u64 *)(input + 80);
        if (i < MOST_ACCOUNTS)
            call->accounts[i] = (Account){
                input + 8, (u64 *)(input + 72), size, input + 88, input + 40, 0, input[1], input[2], input[3]};
        input += 88 + (size + 10240 + 7 & ~7ul) + 8;
    }
    call->size = *(u64 *)input;
    call->data = input + 8;
    call->program = call->data + call->size;
}

INLINE i64 now(void) {
    i64 clock[5];
    sol_get_clock_sysvar(clock);
    return clock[4];
}

INLINE u64 rent(u64 size) {
    u64 sysvar[3];
    sol_get_rent_sysvar(sysvar);
    return (128 + size) * sysvar[0];
}

// a * b / c, rounded down, where the product may pass 64 bits and c stays under 2**63.
INLINE u64 mul_div(u64 a, u64 b, u64 c) {
    u64 quotient = 0, rest = 0;
    for (u64 bit = 1ul << 63; bit; bit >>= 1) {
        quotient *= 2, rest *= 2;
        if (rest >= c) quotient++, rest -= c;
        if (a & bit) quotient += b / c, rest += b % c;
        if (rest >= c) quotient++, rest -= c;
    }
    return quotient;
}

INLINE int derives(Call *call, Seeds *seeds, Account *account) {
    u8 address[32];
    sol_try_find_program_address(seeds->parts, seeds->count, call->program, address, &seeds->bump);
    seeds->parts[seeds->count++] = (Bytes){&seeds->bump, 1};
    return same(address, account->key);
}

INLINE void invoke(Call *call, Instruction instruction, Seeds *signer) {
    Bytes seeds = {signer ? signer->parts : 0, signer ? signer->count : 0};
    u64 count = call->count < MOST_ACCOUNTS ? call->count : MOST_ACCOUNTS;
    sol_invoke_signed_c(&instruction, call->accounts, count, &seeds, signer != 0);
}

INLINE void transfer(Call *call, Account *from, Account *to, u64 lamports) {
    struct __attribute__((packed)) { u32 kind; u64 lamports; } data = {2, lamports};
    Meta metas[] = {{from->key, 1, 1}, {to->key, 1, 0}};
    invoke(call, (Instruction){SYSTEM, metas, 2, &data, sizeof data}, 0);
}

INLINE void create(Call *call, Account *payer, Account *account, u64 size, Seeds *seeds) {
    u64 needed = rent(size), held = *account->lamports;
    Meta metas[] = {{payer->key, 1, 1}, {account->key, 1, 1}};
    if (!held) {
        struct __attribute__((packed)) { u32 kind; u64 lamports, size; u8 owner[32]; } data;
        data.kind = 0, data.lamports = needed, data.size = size;
        sol_memcpy_(data.owner, call->program, 32);
        return invoke(call, (Instruction){SYSTEM, metas, 2, &data, sizeof data}, seeds);
    }
    // Anyone can send lamports to an address first, and the System program then will not create it.
    if (held < needed) transfer(call, payer, account, needed - held);
    struct __attribute__((packed)) { u32 kind; u64 size; } allocate = {8, size};
    invoke(call, (Instruction){SYSTEM, metas + 1, 1, &allocate, sizeof allocate}, seeds);
    struct { u32 kind; u8 owner[32]; } assign;
    assign.kind = 1;
    sol_memcpy_(assign.owner, call->program, 32);
    invoke(call, (Instruction){SYSTEM, metas + 1, 1, &assign, sizeof assign}, seeds);
}

INLINE void close(Account *account, Account *receiver) {
    *receiver->lamports += *account->lamports;
    *account->lamports = 0;
    sol_memset_(account->data, 0, account->size);
    sol_memset_(account->owner, 0, 32);
    *(u64 *)(account->data - 8) = 0;
}

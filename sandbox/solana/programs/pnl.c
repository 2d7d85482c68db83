// A stand-in for PNL's program: the instructions that a founder or a voter sends.
#include "runtime.h"

// Eight bytes, written in the order in which they are stored.
#define TAG(bytes) __builtin_bswap64(bytes##ul)
#define MARKET_TAG TAG(0xdbbed53700e3c69a)
#define POSITION_TAG TAG(0xaabc8fe47a40f7d0)

enum { MARKET_SIZE = 480, POSITION_SIZE = 136, DAY = 86400, FEE_BPS = 150 };
enum { CREATION_FEE = 15000000, LEAST_TARGET = 80000000, LEAST_BUY = 10000000, POOL_FLOOR = 10000000 };
enum { UNRESOLVED, YES_WINS, NO_WINS, REFUND };
enum { YES, NO };
// Anchor's errors, then PNL's.
enum {
    NO_SUCH_INSTRUCTION = 101, BAD_ARGUMENTS = 102, NOT_WRITABLE = 2000, WRONG_SEEDS = 2006,
    WRONG_TAG = 3002, TOO_FEW_ACCOUNTS = 3005, WRONG_OWNER = 3007, WRONG_PROGRAM = 3008,
    NOT_SIGNER = 3010, NOT_INITIALIZED = 3012,
    EXPIRED = 6000, EXPIRY_PAST = 6001, RESOLVED = 6003, OTHER_SIDE = 6004, TOO_SMALL = 6005,
    CLAIMED = 6007, WRONG_ACCOUNT = 6008, ARITHMETIC = 6009, TOO_LONG = 6011, NOTHING = 6012,
    TARGET_SMALL = 6013, NOT_RESOLVED = 6014, CANNOT_CLOSE = 6015, WRONG_PHASE = 6018,
};

static const u8 TOKEN_2022[] =
    "\x06\xdd\xf6\xe1\xee\x75\x8f\xde\x18\x42\x5d\xbc\xe4\x6c\xcd\xda"
    "\xb6\x1a\xfc\x4d\x83\xb9\x0d\x27\xfe\xbd\xf9\x28\xd8\xa1\x8b\xfc";

// The part of a market that lies between its two strings.
typedef struct {
    u64 target, balance, distribution, pool[2], shares[2];
    i64 expiry;
    u8 funding, resolution;
} Figures;
enum { CID_AT = 40, FIGURES_SIZE = 66 };
typedef struct { u64 tag; u8 user[32], market[32]; u64 shares[2], invested; u8 claimed, bump; } Position;

INLINE u8 *after_string(u8 *at) { return at + 4 + *(u32 *)at; }
INLINE Figures *figures(Account *market) { return (Figures *)after_string(market->data + CID_AT); }

INLINE u64 check_kind(Call *call, Account *account, u64 tag) {
    REQUIRE(*account->lamports, NOT_INITIALIZED);
    REQUIRE(same(account->owner, call->program), WRONG_OWNER);
    REQUIRE(account->size >= 8 && *(u64 *)account->data == tag, WRONG_TAG);
    return 0;
}

// The accounts end with the treasury, the signer and the System program. All others are written.
INLINE u64 check_accounts(Call *call, u64 count) {
    REQUIRE(call->count >= count, TOO_FEW_ACCOUNTS);
    Account *all = call->accounts;
    REQUIRE(all[count - 2].signer, NOT_SIGNER);
    REQUIRE(same(all[count - 1].key, SYSTEM), WRONG_PROGRAM);
    for (u64 i = 0; i < count - 1; i++) REQUIRE(all[i].writable, NOT_WRITABLE);
    Seeds vault = {{TEXT("market_vault"), {all[0].key, 32}}, 2}, treasury;
    // A constant initializer would hold a pointer, which the linker does not relocate.
    treasury.parts[0].at = "treasury", treasury.parts[0].size = 8, treasury.count = 1;
    REQUIRE(derives(call, &vault, all + 1) && derives(call, &treasury, all + count - 3), WRONG_SEEDS);
    return 0;
}

INLINE void pay_fee(Call *call, Account *payer, Account *treasury, u64 fee) {
    transfer(call, payer, treasury, fee);
    *(u64 *)(treasury->data + 40) += fee;
}

static __attribute__((noinline)) u64 create_market(Call *call) {
    Account *market = call->accounts, *vault = market + 1, *treasury = market + 2, *founder = market + 3;
    u8 *cid = call->data + 8, *end = call->data + call->size, *uri, digest[32];
    REQUIRE(cid + 4 <= end && (uri = after_string(cid) + 16) + 4 <= end && after_string(uri) <= end, BAD_ARGUMENTS);
    u64 error = check_accounts(call, 5), target = *(u64 *)(uri - 16);
    REQUIRE(!error, error);
    sol_sha256(&(Bytes){cid + 4, *(u32 *)cid}, 1, digest);
    Seeds seeds = {{TEXT("market"), {founder->key, 32}, {digest, 32}}, 3};
    REQUIRE(derives(call, &seeds, market), WRONG_SEEDS);
    create(call, founder, market, MARKET_SIZE, &seeds);

    i64 expiry = *(i64 *)(uri - 8), duration = expiry - now();
    REQUIRE(target >= LEAST_TARGET, TARGET_SMALL);
    REQUIRE(*(u32 *)cid <= 59 && *(u32 *)uri <= 200, TOO_LONG);
    REQUIRE(duration > 0, EXPIRY_PAST);
    REQUIRE(duration >= DAY && duration <= 365 * DAY, WRONG_PHASE);
    transfer(call, founder, vault, rent(0));
    pay_fee(call, founder, treasury, CREATION_FEE);

    *(u64 *)market->data = MARKET_TAG;
    sol_memcpy_(market->data + 8, founder->key, 32);
    sol_memcpy_(market->data + CID_AT, cid, after_string(cid) - cid);
    Figures *state = figures(market);
    state->target = state->pool[YES] = state->pool[NO] = target, state->expiry = expiry;
    u8 *stored_uri = (u8 *)state + FIGURES_SIZE;
    sol_memcpy_(stored_uri, uri, after_string(uri) - uri);
    // No mint, and then three amounts and two flags that start at zero.
    u8 *tail = after_string(stored_uri) + 1 + 26;
    sol_memcpy_(tail, treasury->key, 32);
    tail[32] = seeds.bump;
    return 0;
}

static __attribute__((noinline)) u64 buy(Call *call, u64 side) {
    Account *market = call->accounts, *vault = market + 1, *held = market + 2;
    Account *treasury = market + 3, *user = market + 4;
    REQUIRE(call->size >= 16, BAD_ARGUMENTS);
    u64 error = check_accounts(call, 6), paid = *(u64 *)(call->data + 8);
    REQUIRE(!error && !(error = check_kind(call, market, MARKET_TAG)), error);
    Seeds seeds = {{TEXT("position"), {market->key, 32}, {user->key, 32}}, 3};
    REQUIRE(derives(call, &seeds, held), WRONG_SEEDS);
    Position *position = (Position *)held->data;
    if (!held->size) {
        create(call, user, held, POSITION_SIZE, &seeds);
        position->tag = POSITION_TAG, position->bump = seeds.bump;
        sol_memcpy_(position->user, user->key, 32);
        sol_memcpy_(position->market, market->key, 32);
    }

    Figures *state = figures(market);
    REQUIRE(state->resolution == UNRESOLVED, RESOLVED);
    REQUIRE(now() < state->expiry, EXPIRED);
    REQUIRE(paid >= LEAST_BUY, TOO_SMALL);
    u64 net = paid - mul_div(paid, FEE_BPS, 10000);
    if (!state->funding) {
        REQUIRE(state->balance < state->target, ARITHMETIC);
        if (net > state->target - state->balance) {
            net = state->target - state->balance;
            paid = mul_div(net, 10000, 10000 - FEE_BPS);
        }
    }
    REQUIRE(!position->shares[!side], OTHER_SIDE);
    pay_fee(call, user, treasury, paid - net);
    transfer(call, user, vault, net);

    u64 own = state->pool[side], other = state->pool[!side];
    u64 left = mul_div(own, other, other + net), shares = own - left;
    REQUIRE(left >= POOL_FLOOR, NOTHING);
    state->pool[side] = left, state->pool[!side] += net;
    state->balance += net, state->shares[side] += shares;
    position->shares[side] += shares, position->invested += paid;
    return 0;
}

INLINE u64 check_position(Call *call, Account *user) {
    Account *market = call->accounts, *held = market + 1;
    u64 error = check_kind(call, market, MARKET_TAG);
    REQUIRE(!error && !(error = check_kind(call, held, POSITION_TAG)), error);
    REQUIRE(user->signer, NOT_SIGNER);
    REQUIRE(held->writable && user->writable, NOT_WRITABLE);
    Seeds seeds = {{TEXT("position"), {market->key, 32}, {user->key, 32}}, 3};
    REQUIRE(derives(call, &seeds, held), WRONG_SEEDS);
    return 0;
}

INLINE u64 pay_tokens(Call *call, u64 shares) {
    Account *market = call->accounts, *source = market + 2, *target = market + 3, *mint = market + 6;
    Figures *state = figures(market);
    u8 *option = after_string((u8 *)state + FIGURES_SIZE), *cid = market->data + CID_AT, digest[32];
    REQUIRE(*option && same(option + 1, mint->key) && same(market[7].key, TOKEN_2022), WRONG_ACCOUNT);
    REQUIRE(target->size >= 64 && same(target->data + 32, market[4].key), WRONG_ACCOUNT);
    u64 amount = mul_div(shares, *(u64 *)(option + 33 + 9), state->shares[YES]);
    REQUIRE(amount, NOTHING);
    sol_sha256(&(Bytes){cid + 4, *(u32 *)cid}, 1, digest);
    Seeds seeds = {{TEXT("market"), {market->data + 8, 32}, {digest, 32}}, 3};
    REQUIRE(derives(call, &seeds, market), WRONG_SEEDS);
    struct __attribute__((packed)) { u8 kind; u64 amount; u8 decimals; } data = {12, amount, 6};
    Meta metas[] = {{source->key, 1, 0}, {mint->key, 0, 0}, {target->key, 1, 0}, {market->key, 0, 1}};
    invoke(call, (Instruction){TOKEN_2022, metas, 4, &data, sizeof data}, &seeds);
    return 0;
}

static __attribute__((noinline)) u64 claim_rewards(Call *call) {
    REQUIRE(call->count >= 8, TOO_FEW_ACCOUNTS);
    Account *market = call->accounts, *held = market + 1, *user = market + 4;
    u64 error = check_position(call, user);
    REQUIRE(!error, error);
    for (u64 i = 0; i < 4; i++) REQUIRE(market[i].writable, NOT_WRITABLE);
    REQUIRE(same(market[5].key, SYSTEM), WRONG_PROGRAM);
    Figures *state = figures(market);
    Position *position = (Position *)held->data;
    REQUIRE(state->resolution != UNRESOLVED, NOT_RESOLVED);
    REQUIRE(!position->claimed, CLAIMED);
    if (state->resolution == YES_WINS) {
        REQUIRE(position->shares[YES], NOTHING);
        REQUIRE(!(error = pay_tokens(call, position->shares[YES])), error);
    } else {
        u64 owed = state->resolution == REFUND
            ? mul_div(position->invested, 10000 - FEE_BPS, 10000)
            : mul_div(position->shares[NO], state->distribution, state->shares[NO]);
        REQUIRE(owed && owed <= *market->lamports, NOTHING);
        *market->lamports -= owed, *user->lamports += owed;
        state->balance -= owed < state->balance ? owed : state->balance;
    }
    close(held, user);
    return 0;
}

// On a Refund market this returns the rent alone, and the refund is lost.
static __attribute__((noinline)) u64 close_position(Call *call) {
    REQUIRE(call->count >= 3, TOO_FEW_ACCOUNTS);
    Account *market = call->accounts, *held = market + 1, *user = market + 2;
    u64 error = check_position(call, user);
    REQUIRE(!error, error);
    REQUIRE(((Position *)held->data)->claimed || figures(market)->resolution == REFUND, CANNOT_CLOSE);
    close(held, user);
    return 0;
}

u64 entrypoint(u8 *input) {
    Call call;
    read_call(input, &call);
    u64 tag = call.size >= 8 ? *(u64 *)call.data : 0;
    if (tag == TAG(0x67e261ebc8bcfbfe)) return create_market(&call);
    if (tag == TAG(0x7c4c7182b170bb68)) return buy(&call, YES);
    if (tag == TAG(0x59f0f410c4c9bea3)) return buy(&call, NO);
    if (tag == TAG(0x0490844774179750)) return claim_rewards(&call);
    if (tag == TAG(0x7b86510031446262)) return close_position(&call);
    return NO_SUCH_INSTRUCTION;
}

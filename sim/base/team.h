// A team: threads that share the passes of one batch. Whoever runs the batch provides it.
//
// A pass is split only where its items are independent, so the bits do not depend on the team.
#ifndef TB_SIM_BASE_TEAM_H
#define TB_SIM_BASE_TEAM_H

enum { TB_LARGEST_TEAM = 16 };

// The items from `first` up to `end`. Shares are numbered from 0, in the order of their items.
typedef struct {
    int number, first, end;
} tb_share;

typedef void tb_task(void *context, tb_share share);

typedef struct tb_team {
    int size;
    // Does a task in this many shares of equal size, at most one for each member, and waits for them all.
    void (*run)(struct tb_team *team, tb_task *task, void *context, int count, int shares);
} tb_team;

static inline int tb_count_shares(int team_size, int count, int least) {
    return count < 2 * least ? 1 : count / least < team_size ? count / least : team_size;
}

static inline tb_share tb_nth_share(long count, int shares, int number) {
    return (tb_share){number, (int)(count * number / shares), (int)(count * (number + 1) / shares)};
}

// Does a task for `count` items, in shares of no fewer than `least`. The team may be NULL. Returns how many
// shares there were.
static inline int tb_share_out(tb_team *team, tb_task *task, void *context, int count, int least) {
    int shares = team ? tb_count_shares(team->size, count, least) : 1;
    if (shares > 1)
        team->run(team, task, context, count, shares);
    else
        task(context, (tb_share){.end = count});
    return shares;
}

#endif

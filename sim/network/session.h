// What the parts of the network share. Bodies are numbered as in the model; a client's batch has one world,
// so they are its numbers too.
#ifndef TB_SIM_NETWORK_SESSION_H
#define TB_SIM_NETWORK_SESSION_H

#include "sim/network/network.h"
#include "sim/trait/drive.h"

// What a character needs besides its pose, to go on as it would have.
typedef struct {
    tb_vec3 move, carried;
    bool standing;
} tb_bearing;

// One body in a snapshot.
typedef struct {
    tb_body_state state;
    double clock; // of its drive
    tb_bearing bearing;
} tb_replica;

typedef struct {
    long step;      // at which it was taken
    double arrival; // s
} tb_snapshot;

// What the server owns of a body, and sends reliably when it changes.
typedef struct {
    bool present;
    tb_body_type type;
    int resets;
    int base;          // that it is stuck to, or -1
    tb_transform home; // of a static body, or of its drive's path
    double pace[4];    // whether that drive is enabled, its amplitude, and its speeds
} tb_standing;

typedef struct {
    double arrival; // s
    int body;       // whose standing it gives; or -1
    int joint;      // that has broken or been mended; or -1. With neither, it only tells of an event.
    bool broken;
    tb_standing standing;
    tb_body_state state; // its frame is in its base's, if it has one
    tb_drive drive;
    long step; // at which it was sent
} tb_message;

// What a client keeps about one body.
typedef struct {
    tb_vec3 shift, turn; // that a smooth correction has yet to make
    double lag;          // s by which its drive is behind the server's
    tb_replica sent;     // in the latest snapshot that got through
    tb_bearing bearing;  // to go with the correction, if it is due
    bool corrected, bearing_due, tunnelled;
    int wall; // 1 + a shape that a correction has put it in, or 0
    tb_vec3 before_wall;
} tb_follower;

#define TB_CLIENT_LISTS(X) X(snapshots) X(replicas) X(messages) X(followers)

typedef struct {
    tb_link link;
    tb_batch *batch;
    bool joined, informed; // it runs; it has had a snapshot
    uint64_t draws;
    double bytes, delivered, penetration;
    TB_ARRAY(tb_snapshot) snapshots; // in flight
    TB_ARRAY(tb_replica) replicas;   // every body, for each of those
    TB_ARRAY(tb_message) messages;   // in flight, in order
    TB_ARRAY(tb_follower) followers;
} tb_client;

#define TB_SESSION_LISTS(X) X(standings) X(broken)

typedef struct tb_session {
    tb_model model;    // the scene as clients know it
    tb_batch *scratch; // in which snapshots are brought up to the present
    tb_client *clients;
    int client_count;
    TB_ARRAY(tb_standing) standings; // as last sent
    TB_ARRAY(bool) broken;           // likewise, of the scene's joints
} tb_session;

// An actor for the one world of a client's batch.
static inline tb_actor tb_actor_in(tb_batch *batch) {
    return (tb_actor){.batch = batch, .model = batch->worlds[0].own, .body = -1};
}

tb_standing tb_standing_of(const tb_actor *self, int number);
bool tb_is_same_standing(const tb_standing *a, const tb_standing *b);

// Zero for a body that is not a character.
tb_bearing tb_bearing_of(const tb_actor *self, int body);

// ---- The server's side ----

// Sends a client a snapshot, if one is due.
void tb_send_snapshot(const tb_actor *server, tb_client *client);

// To every client. An event that is not reliable only costs its bytes.
void tb_send_reliably(const tb_actor *server, tb_message message);
void tb_send_unreliably(const tb_actor *server);

// Sends what has changed of the bodies' standings and of the joints.
void tb_send_changes(const tb_actor *server);

// ---- A client's side ----

// Brings a client to the server's time: it takes its step, and then what has arrived.
void tb_advance_client(const tb_actor *server, tb_session *session, tb_client *client);

// How far a drive's clock is behind another, the shorter way round its cycle.
double tb_drive_lag(const tb_actor *self, int body, double clock);

// The depth of a body's deepest overlap with anything that it collides with.
double tb_depth_of(const tb_actor *self, int number);

// Follows a body that a correction has just moved from `from`, and sets `tunnelled` once it has gone through
// a wall that the server's has not.
void tb_watch_walls(const tb_actor *server, tb_client *client, int number, tb_vec3 from);

#endif

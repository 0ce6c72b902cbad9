/**
 * What the surrounding Node process or browser page lends to this client; `boot` fills it in.
 *
 * `send(message)` reaches the database, `errors` and `notifications` record, `dice` holds scripted faces and
 * `answers` the replies to dnd5e's own dialogs.
 */
export const host = {};

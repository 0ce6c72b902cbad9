"""Stated limits. Each is far above what a table needs; docs/hosting.md lists them."""

import os

from leywarden_rules.house_rules import files as rule_files

MESSAGE_BYTES = 1 << 20
HOUSE_RULES_BYTES = 8 << 20  # as an exported file
UPLOAD_BYTES = 24 << 20  # Foundry's export of a RollTable takes most of a kilobyte for each row
NESTING = rule_files.DEEPEST  # of the free-form data in a message; the rest has a fixed shape
SECTION_BYTES = 2 << 20  # of the sheets' sections that are kept for one connection
MESSAGES_PER_SECOND = 1000  # for each connection, once it has used up MESSAGE_BURST
MESSAGE_BURST = 5000
BACKLOG_BYTES = 16 << 20  # sent to a browser and not yet read
JOIN_SECONDS = 0.05  # rulings that follow each other faster than this go to a console together
LONGEST_JOIN_SECONDS = 0.2  # while they keep coming, the time doubles up to this
LOOP_SECONDS = 0.002  # work that takes longer moves from the event loop to its table's thread
LOOP_ITEMS = 40  # and work on more casters or records than this starts there
LOOP_BYTES = 1 << 16  # JSON that is longer than this is decoded there
LOOP_BRACKETS = 10_000  # but a message only if it also opens more lists and objects than this
IMPORT_HERE_BYTES = 1 << 19  # a larger file of a random table is read in a process of its own
SWITCH_SECONDS = 0.0002  # how long such a thread keeps the interpreter once the event loop wants it
SLOW_REQUESTS = 16  # history pages, exports and the like under way for one connection
LAB_WORKERS = min(os.cpu_count() or 1, 8)  # processes for one experiment
LAB_EXPERIMENTS = 2 if LAB_WORKERS > 2 else 1  # at once; others wait
LAB_SECONDS = 15 * 60  # for one experiment

CONNECTIONS = 4000
CONNECTIONS_PER_TABLE = 100
STRANGERS_PER_ORIGIN = 100  # connections that have not signed in
SIGN_IN_SECONDS = 10.0

CODE_SECONDS = 30 * 60
WRONG_CODES_PER_MINUTE = 10  # for each origin, so that a stray page cannot lock the GM out
ALL_WRONG_CODES_PER_MINUTE = 300

PROBE_SECONDS = 1.0
LEASE_SECONDS = 4.0
IDLE_TABLE_SECONDS = 60.0
DRAIN_SECONDS = 5.0

FIRST_REREAD_SECONDS = 60.0  # after the start, the ledger is compared with its checksums
REREAD_SECONDS = 6 * 60 * 60.0  # and again this long after each round
REREAD_PAUSE_SECONDS = 0.05  # between stretches

BACKUPS_KEPT = 14  # daily ones
REPLACED_KEPT = 3  # for each table, of the versions that a restore replaced
FIRST_BACKUP_SECONDS = 30.0  # after the start
BACKUP_CHECK_SECONDS = 10 * 60.0  # how often the server looks whether one is due
SPARE_DISK_BYTES = 100 << 20  # that a copy must leave free
COPY_PROCESSES = 2  # for downloads and restores; others wait
COPY_SECONDS = 60 * 60
TABLE_FILE_BYTES = 1 << 30  # sent from the console
FRAME_SECONDS = 60.0  # for each piece of such a file
CHOICE_SECONDS = 10 * 60.0  # between a restore's preview and its go-ahead

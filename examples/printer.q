// The system never gets stuck, and never prints two jobs at once.
A[] not deadlock
A[] (sum (u : user_t) User(u).printing) <= 1

// How long can a user be kept waiting, and what can the clock show while a job prints?
sup{User(0).queued}: User(0).waited
bounds{Printer.busy}: Printer.x, Printer.length

// Whoever asks gets to print.
User(0).queued --> User(0).printing

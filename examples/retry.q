// Every run comes to an end, and every wait does.
A<> Sender.done || Sender.failed
Sender.waiting --> !Sender.waiting

// But some run never succeeds.
E[] !Sender.done

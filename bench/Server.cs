// A server with two busy threads and many that wait. It runs until its trace has the given size.
// Usage: Server TRACE BYTES WAITING_THREADS
using System;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Threading;

static class Server
{
    record Order(int Number, string[] Items);

    static readonly object ledger = new();
    static long total;

    static void Handle(int number)
    {
        var order = new Order(number, Enumerable.Range(0, 50).Select(item => $"item {item * number}").Order().ToArray());
        string text = JsonSerializer.Serialize(order);
        lock (ledger) total += JsonSerializer.Deserialize<Order>(text).Items.Length;
    }

    static void Start(ThreadStart work) => new Thread(work) { IsBackground = true }.Start();

    static void Main(string[] words)
    {
        for (int thread = 0; thread < int.Parse(words[2]); thread++) Start(() => new ManualResetEvent(false).WaitOne());
        for (int thread = 0; thread < 2; thread++) Start(() => { for (int number = 0; ; number++) Handle(number); });
        while (new FileInfo(words[0]).Length < long.Parse(words[1])) Thread.Sleep(50);
    }
}

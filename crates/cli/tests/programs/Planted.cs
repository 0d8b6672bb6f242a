// Has two faults: `Hoard` allocates much, and `Planted` keeps other threads waiting for a lock.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

static class Program
{
    static readonly object gate = new();
    static readonly object[] kept = new object[200_000];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Hoard()
    {
        for (int block = 0; block < 2_000_000; block++) kept[block % kept.Length] = new byte[200];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Planted()
    {
        lock (gate) Thread.Sleep(100);
    }

    static int Main(string[] words)
    {
        Hoard();
        var threads = Enumerable.Range(0, 8).Select(_ => new Thread(Planted)).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        Console.Error.WriteLine("ready");
        while (words.Contains("loop")) Planted();
        return words.Length > 0 ? int.Parse(words[0]) : 0;
    }
}

# Spends its time in `planted`, and its memory in `hoard`. The first argument says what it does after that.

def planted
  round = 0
  round += 1 while round < 30_000_000
end

def hoard
  Array.new(50_000) { |number| number.to_s }
end

$kept = hoard
planted
warn "ready"
planted while ARGV[0] == "loop"
exec "sh", "-c", "sleep 0.1; echo survived" if ARGV[0] == "exec"
if ARGV[0] == "alarm"
  trap("ALRM") { abort "a stray alarm" }
  sleep 0.1
end
exit ARGV[0].to_i

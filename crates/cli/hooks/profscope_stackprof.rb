# Starts stackprof in each Ruby that `profscope record` runs. The tool has put this file into RUBYOPT.

module ProfscopeStackprof
  # In `wall` mode, a sample is taken every millisecond, and in `object` mode at every tenth allocation.
  INTERVALS = { wall: 1000, object: 10 }.freeze

  # The timer of the samples would outlive `exec`, and its signal would kill the next program.
  module SavingBeforeExec
    def exec(*)
      ProfscopeStackprof.save
      super
    end
    ruby2_keywords :exec
  end

  class << self
    def start(mode, folder)
      @folder = folder
      @process = Process.pid
      pass_library_on
      [Kernel, Kernel.singleton_class, Process.singleton_class].each { |owner| owner.prepend(SavingBeforeExec) }
      Kernel.send(:private, :exec)
      at_exit { save }
      StackProf.start(mode: mode, interval: INTERVALS.fetch(mode), raw: true)
    end

    # A forked process has a copy of its parent's samples, which must not count twice.
    def save
      return unless @process == Process.pid && StackProf.stop

      StackProf.results(File.join(@folder, "#{Process.pid}-#{Process.clock_gettime(Process::CLOCK_MONOTONIC)}"))
    end

    private

    # Under `bundle exec`, the next Ruby finds only the gems of its Gemfile.
    def pass_library_on
      folders = Gem.loaded_specs["stackprof"]&.full_require_paths if defined?(Gem)
      ENV["RUBYLIB"] = [ENV["RUBYLIB"], *folders].uniq.join(File::PATH_SEPARATOR)
    end
  end
end

begin
  require "stackprof"
rescue LoadError
  # The program has started another Ruby, which lacks stackprof. That one must still run.
else
  ProfscopeStackprof.start(ENV.fetch("PROFSCOPE_STACKPROF_MODE").to_sym, ENV.fetch("PROFSCOPE_STACKPROF"))
end

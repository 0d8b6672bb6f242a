# Starts stackprof in each Ruby that `profscope record` runs. The tool has put this file into RUBYOPT.

module ProfscopeStackprof
  # In `wall` mode, a sample is taken every millisecond, and in `object` mode at every tenth allocation.
  INTERVALS = { wall: 1000, object: 10 }.freeze

  # The samples are taken on SIGALRM. That must stop before the process ends without `at_exit`, and before the program takes
  # the signal or stackprof for itself.
  module Guards
    # The timer would outlive `exec`, and kill the next program. Bundler is only on its way to the user's program.
    def exec(*)
      ProfscopeStackprof.stop(keep: !File.basename($PROGRAM_NAME).start_with?("bundle"))
      super
    rescue SystemCallError
      ProfscopeStackprof.resume
      raise
    end
    ruby2_keywords :exec

    def trap(signal, *)
      ProfscopeStackprof.give_way("the program handles SIGALRM") if ["ALRM", "SIGALRM", Signal.list["ALRM"].to_s].include?(signal.to_s)
      super
    end
  end

  module DaemonGuard
    def daemon(*)
      ProfscopeStackprof.give_way("the program becomes a daemon")
      super
    end
  end

  module StackProfGuard
    %i[run start].each do |name|
      define_method(name) do |*arguments, &block|
        ProfscopeStackprof.give_way("the program uses stackprof itself")
        super(*arguments, &block)
      end
      ruby2_keywords name
    end
  end

  class << self
    def install(mode, folder)
      @mode = mode
      @folder = folder
      @process = Process.pid
      pass_library_on
      { Kernel => %i[exec trap], Kernel.singleton_class => %i[exec trap], Process.singleton_class => %i[exec], Signal.singleton_class => %i[trap] }
        .each { |owner, names| owner.prepend(guards(names, private: owner == Kernel)) }
      Process.singleton_class.prepend(DaemonGuard)
      StackProf.singleton_class.prepend(StackProfGuard)
      at_exit { stop }
      resume
    end

    def resume
      return if @has_given_way || @process != Process.pid

      StackProf.start(mode: @mode, interval: INTERVALS.fetch(@mode), raw: true)
      @is_sampling = true
    end

    # A forked process has a copy of its parent's samples, which must not count twice.
    def stop(keep: true)
      return unless @is_sampling && @process == Process.pid

      @is_sampling = false
      StackProf.stop
      results = StackProf.results
      return unless keep && results[:samples].positive?

      File.binwrite(File.join(@folder, "#{Process.pid}-#{Process.clock_gettime(Process::CLOCK_MONOTONIC)}"), Marshal.dump(results))
    end

    def give_way(reason)
      return unless @is_sampling && @process == Process.pid

      @has_given_way = true
      stop
      warn "profscope: The recording ends here, because #{reason}."
    end

    private

    # A module with only some of the guards. Kernel's own functions must stay private, or every object would answer to them.
    def guards(names, private:)
      Guards.dup.tap do |copy|
        (Guards.instance_methods - names).each { |name| copy.remove_method(name) }
        copy.send(:private, *names) if private
      end
    end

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
  ProfscopeStackprof.install(ENV.fetch("PROFSCOPE_STACKPROF_MODE").to_sym, ENV.fetch("PROFSCOPE_STACKPROF"))
end

# shellcheck shell=bash
# Sourced by the other scripts. Keep it working on bash 3.2, which macOS has.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
# The same JDK that Maven picks.
jdk_bin=${JAVA_HOME:+$JAVA_HOME/bin/}

# The last release. What was written against it must keep working.
released_commit=62f4afd27d3fd2c6ad1842c090c0b73a1234a799
released_commit_is_missing="the last release, commit ${released_commit:0:7}, is not in this copy's git history (in a shallow clone, run git fetch --unshallow)"

# What Maven is told for the quick run of the tests.
quick_run=(-DexcludedGroups=long -Dmodel.scale=0.2 -Dheadway.interleavings=40)

die() {
  printf '%s: %s\n' "${0##*/}" "$1" >&2
  exit 2
}

# Prints the feature version, such as 17, of the given javac; nothing if it does not run.
javac_version() {
  { "$1" -version 2>&1 || true; } | sed -n 's/^javac \([0-9][0-9]*\).*/\1/p'
}

has_virtual_threads() {
  local version
  version=$(javac_version "$1")
  [ "${version:-0}" -ge 21 ]
}

# Prints the home of the newest one.
find_jdk_with_virtual_threads() {
  local home version newest='' newest_version=20
  for home in /usr/lib/jvm/* /Library/Java/JavaVirtualMachines/*/Contents/Home ~/.sdkman/candidates/java/*; do
    version=$(javac_version "$home/bin/javac")
    if [ "${version:-0}" -gt "$newest_version" ]; then
      newest=$home newest_version=$version
    fi
  done
  [ -n "$newest" ] && printf '%s\n' "$newest"
}

# The same, but only if it is newer than the default JDK.
find_newer_jdk() {
  local home
  home=$(find_jdk_with_virtual_threads) &&
    [ "$(javac_version "$home/bin/javac")" -gt "$(javac_version "${jdk_bin}javac")" ] &&
    printf '%s\n' "$home"
}

require_jdk_and_maven() {
  local version
  version=$(javac_version "${jdk_bin}javac")
  [ -n "$version" ] || die "needs JDK 17 or newer, and found no javac in ${jdk_bin:-PATH}. Install a JDK, or point JAVA_HOME at one."
  [ "$version" -ge 17 ] || die "needs JDK 17 or newer, and ${jdk_bin}javac is older. Point JAVA_HOME at a newer JDK."
  command -v mvn >/dev/null || die "needs Maven, and found no mvn in PATH. Install it: apt install maven, or brew install maven."
}

# In the C locale, Java on Linux cannot open a path that has accents.
prefer_utf8_to_ascii() {
  if [ "$(locale charmap 2>/dev/null)" = ANSI_X3.4-1968 ]; then
    export LC_ALL=C.UTF-8
  fi
}

# Installs a Debian package and leaves no service running. Never asks for a password.
apt_install() {
  command -v apt-get >/dev/null || return 1
  local as_root=(env)
  [ "$(id -u)" = 0 ] || as_root=(sudo -n env)
  "${as_root[@]}" true 2>/dev/null || return 1
  echo "Installing Debian's $1, which the tests need."
  "${as_root[@]}" apt-get update -qq >/dev/null || true
  "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=60 "$1" >/dev/null || return 1
  if [ "$1" = redis-server ]; then
    # The package brings a service. The tests start servers of their own.
    "${as_root[@]}" systemctl disable --now redis-server >/dev/null 2>&1 || "${as_root[@]}" service redis-server stop >/dev/null 2>&1 || true
  fi
}

brew_install() {
  command -v brew >/dev/null || return 1
  echo "Installing Homebrew's $1, which the tests need."
  brew install --quiet "$1"
}

skip_or_fail() {
  [ "${CI:-}" != true ] || die "$1, and CI=true allows no skipping."
  echo "$1: skipping $2."
}

provide_redis_for_tests() {
  if [ -n "${REDIS_SERVER:-}" ]; then
    command -v "$REDIS_SERVER" >/dev/null || die "REDIS_SERVER names no program: $REDIS_SERVER"
  elif ! { command -v redis-server >/dev/null || apt_install redis-server || brew_install redis; }; then
    skip_or_fail "redis-server is missing and could not be installed" "the Redis tests"
    return
  fi
  if [ "$(uname)" != Linux ]; then
    echo "libfaketime is used on Linux only: skipping the Redis test with a wrong clock."
  elif ! { compgen -G '/usr/lib/*/faketime/libfaketimeMT.so.1' >/dev/null || apt_install libfaketime; }; then
    skip_or_fail "libfaketime is missing and could not be installed" "the Redis test with a wrong clock"
  fi
}

# The command line's tests also use perl and util-linux, which every Debian has.
provide_curl_for_tests() {
  command -v curl >/dev/null || apt_install curl || die "the command line's tests need curl, which is missing and could not be installed."
}

# Prints the path of Gradle. If there is none, installs conda-forge's under target, without the JDK that it would bring.
provide_gradle() {
  local prefix=$root/target/gradle
  command -v gradle || command -v "$prefix/bin/gradle" || {
    command -v micromamba >/dev/null &&
      micromamba create --quiet --yes --no-deps --prefix "$prefix" --override-channels --channel conda-forge 'gradle>=9.1' >&2 &&
      command -v "$prefix/bin/gradle"
  }
}

has_released_commit() {
  git -C "$root" cat-file -e "$released_commit^{commit}" 2>/dev/null
}

# Prints what the first section of CHANGELOG.md marks with <!-- api-break: NAME -->, as a list for japicmp.
intended_api_breaks() {
  awk '/^## / && sections++ { exit } { print }' "$root/CHANGELOG.md" |
    sed -n 's/^ *<!-- api-break: *\(.*[^ ]\) *--> *$/\1/p' | tr -d ' ' | tr '\n' ';'
}

# maven_in FOLDER ARGUMENT...: runs Maven, showing only warnings and errors.
# A build ends before the optimising compiler has paid off, and does not mind pauses for garbage collection.
# Each compilation loads the linter anew, which needs a large code cache.
# Downloads are not resumed, so that two modules which fetch one file do not write to the same partial copy.
maven_in() {
  (cd "$1" && MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m ${MAVEN_OPTS--XX:+UseParallelGC}" \
    mvn --batch-mode -Daether.connector.resumeDownloads=false -Dorg.slf4j.simpleLogger.defaultLogLevel=warn "${@:2}")
}

maven() {
  maven_in "$root" "$@"
}

# Like maven, and shows the tests as they run.
maven_showing_tests() {
  maven -Dorg.slf4j.simpleLogger.log.org.apache.maven.plugin.{surefire,failsafe}=info "$@"
}

is_stale() {
  local module stamp
  for module in "$@"; do
    stamp=$root/$module/target/.built
    [ -e "$stamp" ] || return 0
    # Folders count too: deleting a file changes its folder's time.
    [ -z "$(find "$root/pom.xml" "$root/$module/pom.xml" "$root/$module/src/main" -newer "$stamp")" ] || return 0
  done
  return 1
}

# build_if_stale MODULE...: builds the modules' jars, unless they are newer than their sources.
# Name every module that the program needs. Writes nothing to standard output and leaves standard input alone.
build_if_stale() {
  is_stale "$@" || return 0
  require_jdk_and_maven
  echo "Building..." >&2
  local started log module
  started=$(mktemp)
  # The jar of an earlier version would stand on the class path beside the new one.
  for module in "$@"; do
    rm -f "$root/$module"/target/*-[0-9]*.[0-9]*.jar
  done
  if ! log=$(maven -Dmaven.test.skip --projects "$(IFS=, && echo "$*")" --also-make package 2>&1 </dev/null); then
    rm -f "$started"
    printf '%s\n' "$log" >&2
    die "the build failed."
  fi
  # Stamped with the build's start, so that an edit made during the build is not missed.
  for module in "$@"; do
    touch -r "$started" "$root/$module/target/.built"
  done
  rm -f "$started"
}

# Builds $cli_jar. The subshell keeps the locale, in which Maven can open any path, from the caller.
cli_jar=$root/headway-cli/target/headway.jar
build_cli_if_stale() (
  [ -e "$cli_jar" ] || rm -f "$root/headway-cli/target/.built"
  if is_stale headway-core headway-http headway-redis headway-cli; then
    prefer_utf8_to_ascii
    build_if_stale headway-core headway-http headway-redis headway-cli
  fi
)

# Prints a class path of the given modules' jars.
class_path() {
  local module path=
  for module in "$@"; do
    path="${path:+$path:}$root/$module/target/*"
  done
  printf '%s\n' "$path"
}

# Replaces this script with Java.
exec_java() {
  command -v "${jdk_bin}java" >/dev/null || die "needs JDK 17 or newer, and found no java in ${jdk_bin:-PATH}."
  exec "${jdk_bin}java" "$@"
}

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.headway</groupId>
  <artifactId>headway-parent</artifactId>
  <version>0.3.0</version>
  <packaging>pom</packaging>

  <name>Headway</name>
  <description>Runs at most n asynchronous or blocking tasks at once.</description>

  <modules>
    <module>headway-bom</module>
    <module>headway-core</module>
    <module>headway-http</module>
    <module>headway-okhttp</module>
    <module>headway-anthropic</module>
    <module>headway-kotlin</module>
    <module>headway-micrometer</module>
    <module>headway-redis</module>
    <module>headway-spring-boot-starter</module>
    <module>headway-cli</module>
    <module>races</module>
    <module>examples</module>
    <module>examples-clients</module>
    <module>examples-spring</module>
    <module>benchmarks</module>
    <module>docs-check</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.reporting.outputEncoding>UTF-8</project.reporting.outputEncoding>

    <!-- What only an installed copy needs is made after "package", where bin/demo stops, and kept off its class path. -->
    <attachments.phase>verify</attachments.phase>
    <attachments.directory>${project.build.directory}/attachments</attachments.directory>
    <maven.install.skip>false</maven.install.skip>
    <japicmp.skip>${maven.install.skip}</japicmp.skip>

    <!-- Whether to leave out the tests' second pass with Spring Boot 3 and OkHttp 5. -->
    <second-versions.skip>false</second-versions.skip>

    <!-- For the JVMs of the tests. Most end before the optimising compiler or a concurrent collector has paid off. -->
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>

    <!-- No module imports Spring Boot's BOM: Maven would download it for every build, that of bin/demo too. -->
    <spring-boot.version>4.2.0</spring-boot.version>

    <kotlin.version>2.2.21</kotlin.version>
    <coroutines.version>1.10.2</coroutines.version>
    <kotlin.compiler.jvmTarget>${maven.compiler.release}</kotlin.compiler.jvmTarget>
    <kotlin.compiler.jdkRelease>${maven.compiler.release}</kotlin.compiler.jdkRelease>
    <!-- A daemon would outlive the build. -->
    <kotlin.compiler.daemon>false</kotlin.compiler.daemon>

    <!-- The SDKs that the examples run and the manual shows. -->
    <openai.version>4.109.0</openai.version>
    <anthropic.version>3.27.0</anthropic.version>
    <spring-ai.version>2.0.2</spring-ai.version>
    <langchain4j.version>1.24.0</langchain4j.version>
    <retrofit.version>3.0.0</retrofit.version>

    <!-- The last Error Prone that runs on JDK 17. -->
    <errorprone.version>2.42.0</errorprone.version>
    <!-- FutureReturnValueIgnored is off: in a library of futures, adding a task and walking away is normal use. -->
    <errorprone.checks>-Xep:FutureReturnValueIgnored:OFF -XepExcludedPaths:.*/target/generated-.*</errorprone.checks>
    <nullaway.checks>-Xep:NullAway:ERROR -XepOpt:NullAway:OnlyNullMarked=true -XepOpt:NullAway:JSpecifyMode=${nullaway.jspecify}</nullaway.checks>
    <nullaway.jspecify>false</nullaway.jspecify>
    <!-- The packages whose Javadoc is checked: all but the machinery that is not exported. -->
    <doclint.packages>-dev.headway.engine,-dev.headway.engine.*,-dev.headway.internal</doclint.packages>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.headway</groupId>
        <artifactId>headway-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.headway</groupId>
        <artifactId>headway-http</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.headway</groupId>
        <artifactId>headway-okhttp</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.headway</groupId>
        <artifactId>headway-anthropic</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.headway</groupId>
        <artifactId>headway-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.headway</groupId>
        <artifactId>headway-kotlin</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.headway</groupId>
        <artifactId>headway-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.headway</groupId>
        <artifactId>headway-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jspecify</groupId>
        <artifactId>jspecify</artifactId>
        <version>1.0.1</version>
      </dependency>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>6.1.3</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <!-- For tests only: they compile and run on the class path, so they may use any module of the JDK. -->
            <useModulePath>false</useModulePath>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <properties>
              <!-- A hang fails its test. The test has a thread of its own, since join() ignores interrupts. -->
              <configurationParameters>
                junit.jupiter.execution.timeout.default = 60 s
                junit.jupiter.execution.timeout.thread.mode.default = SEPARATE_THREAD
                junit.jupiter.execution.timeout.mode = disabled_on_debug
              </configurationParameters>
            </properties>
          </configuration>
        </plugin>
        <!-- Never as an extension: Maven would download the compiler for every build, that of bin/demo too. -->
        <plugin>
          <groupId>org.jetbrains.kotlin</groupId>
          <artifactId>kotlin-maven-plugin</artifactId>
          <version>${kotlin.version}</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-site-plugin</artifactId>
          <version>3.22.0</version>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.4.0</version>
        <configuration>
          <skipSource>${maven.install.skip}</skipSource>
          <outputDirectory>${attachments.directory}</outputDirectory>
        </configuration>
        <executions>
          <execution>
            <phase>${attachments.phase}</phase>
            <goals>
              <goal>jar-no-fork</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.12.0</version>
        <configuration>
          <skip>${maven.install.skip}</skip>
          <jarOutputDirectory>${attachments.directory}</jarOutputDirectory>
          <excludePackageNames>dev.headway.engine:dev.headway.internal</excludePackageNames>
          <!-- The lint profile checks the Javadoc. -->
          <doclint>none</doclint>
          <detectOfflineLinks>false</detectOfflineLinks>
          <quiet>true</quiet>
        </configuration>
        <executions>
          <execution>
            <phase>${attachments.phase}</phase>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <!-- Outside the lint profile it is bound to no phase, and is here for `mvn spotless:apply`. -->
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <java>
            <palantirJavaFormat>
              <version>2.103.0</version>
            </palantirJavaFormat>
          </java>
          <kotlin>
            <ktfmt>
              <version>0.59</version>
              <style>KOTLINLANG</style>
              <maxWidth>120</maxWidth>
            </ktfmt>
          </kotlin>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The format check, the linters and the null checker. A build without them is quick and runs on any JDK. -->
    <profile>
      <id>lint</id>
      <properties>
        <!-- .mvn/jvm.config sets the log level so that a quiet build still shows the warning. -->
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
        <attachments.phase>none</attachments.phase>
      </properties>
      <build>
        <pluginManagement>
          <plugins>
            <plugin>
              <groupId>org.jetbrains.kotlin</groupId>
              <artifactId>kotlin-maven-plugin</artifactId>
              <configuration>
                <args>
                  <arg>-Werror</arg>
                </args>
              </configuration>
            </plugin>
          </plugins>
        </pluginManagement>
        <plugins>
          <!-- The checkers run inside the compiler, which would skip classes that an earlier build left. -->
          <plugin>
            <artifactId>maven-clean-plugin</artifactId>
            <executions>
              <execution>
                <id>force-recompilation</id>
                <phase>initialize</phase>
                <goals>
                  <goal>clean</goal>
                </goals>
                <configuration>
                  <excludeDefaultDirectories>true</excludeDefaultDirectories>
                  <filesets>
                    <fileset>
                      <directory>${project.build.outputDirectory}</directory>
                    </fileset>
                    <fileset>
                      <directory>${project.build.testOutputDirectory}</directory>
                    </fileset>
                  </filesets>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs>
                <!-- Not "processing" (unclaimed annotations), nor "try" (close() that may be interrupted, unused resources). -->
                <arg>-Xlint:all,-processing,-try</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>${errorprone.version}</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne ${errorprone.checks} ${nullaway.checks}</arg>
                    <!-- Not "missing", which demands a @param and a @return even where they add nothing. -->
                    <arg>-Xdoclint:all/protected,-missing</arg>
                    <arg>-Xdoclint/package:${doclint.packages}</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne ${errorprone.checks} -Xep:NullAway:OFF -XepOpt:NullAway:OnlyNullMarked=true</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>process-test-classes</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Compares each library's API with the last release. bin/test sets released.jars, and api.breaks from CHANGELOG.md. -->
    <profile>
      <id>compatibility</id>
      <activation>
        <property>
          <name>released.jars</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>com.github.siom79.japicmp</groupId>
            <artifactId>japicmp-maven-plugin</artifactId>
            <version>0.27.0</version>
            <configuration>
              <oldVersion>
                <file>
                  <path>${released.jars}/${project.artifactId}.jar</path>
                </file>
              </oldVersion>
              <parameter>
                <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
                <breakBuildOnSourceIncompatibleModifications>true</breakBuildOnSourceIncompatibleModifications>
                <onlyModified>true</onlyModified>
                <!-- With their subpackages. -->
                <excludes>
                  <exclude>dev.headway.engine</exclude>
                  <exclude>dev.headway.internal</exclude>
                  <exclude>dev.headway.http.internal</exclude>
                  <!-- Out of users' reach in the last release, inside an interface that was not public. -->
                  <exclude>dev.headway.http.Receiver$ToHandler</exclude>
                  <exclude>${api.breaks}</exclude>
                </excludes>
              </parameter>
            </configuration>
            <executions>
              <!-- Straight after the jar is made. -->
              <execution>
                <id>api</id>
                <phase>package</phase>
                <goals>
                  <goal>cmp</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- NullAway checks generics too where it can: its JSpecify mode refuses to run on many builds of JDK 17 and 21. -->
    <profile>
      <id>nullaway-jspecify</id>
      <activation>
        <jdk>[22,)</jdk>
      </activation>
      <properties>
        <nullaway.jspecify>true</nullaway.jspecify>
      </properties>
    </profile>
  </profiles>
</project>

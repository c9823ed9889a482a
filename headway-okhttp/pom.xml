<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.headway</groupId>
    <artifactId>headway-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>headway-okhttp</artifactId>
  <name>Headway OkHttp</name>
  <description>Limits OkHttp 4.12 and 5, and the SDKs that are built on it.</description>

  <properties>
    <!-- Until its first release. -->
    <japicmp.skip>true</japicmp.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.headway</groupId>
      <artifactId>headway-http</artifactId>
    </dependency>
    <!-- Provided, so that it never decides the version that an application or its SDK gets. -->
    <dependency>
      <groupId>com.squareup.okhttp3</groupId>
      <artifactId>okhttp</artifactId>
      <version>4.12.0</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${project.basedir}/../headway-http/src/suite/java</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>dev.headway.okhttp</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>okhttp-5</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <skip>${second-versions.skip}</skip>
              <reportNameSuffix>okhttp-5</reportNameSuffix>
              <systemPropertyVariables>
                <expected.okhttp>5</expected.okhttp>
              </systemPropertyVariables>
              <classpathDependencyExcludes>
                <exclude>com.squareup.okhttp3:*</exclude>
                <exclude>com.squareup.okio:*</exclude>
                <exclude>org.jetbrains.kotlin:*</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>com.squareup.okhttp3</groupId>
                  <artifactId>okhttp-jvm</artifactId>
                  <version>5.5.1</version>
                </dependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>

@echo off
node "%~dp0..\dist\samovar.js" %*
exit /b %errorlevel%

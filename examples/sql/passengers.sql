-- Score the Titanic's passengers inside SQLite. From the top of the repository:
--
--   gmdh-compile fit examples/titanic.csv --target Survived -o out/model.json
--   gmdh-compile export out/model.json --to sql --table passengers --view scored \
--       --keep Class --keep Sex --keep Age --keep Survived -o out
--   sqlite3 < examples/sql/passengers.sql

.bail on
.import --csv examples/titanic.csv passengers
.read out/model.sql
.mode column

-- The model beside what happened.
SELECT Class, Sex, count(*) AS people,
       round(avg(Survived = 'Yes'), 2) AS survived,
       round(avg(probability_Yes), 2) AS predicted
FROM scored
WHERE Age = 'Adult'
GROUP BY Class, Sex
ORDER BY predicted DESC;

-- A new row is scored as soon as it is there. The model has never seen a stowaway, and says so.
INSERT INTO passengers (Class, Sex, Age) VALUES ('Stowaway', 'Male', 'Adult');
SELECT Class, prediction, round(probability_Yes, 2) AS probability, unfamiliar
FROM scored
WHERE Class = 'Stowaway';
